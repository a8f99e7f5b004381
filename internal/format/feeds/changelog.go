package feeds

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// ErrNoChangeLog means that no line has both a time and a URL.
var ErrNoChangeLog = errors.New("no line has a time, such as 2026-12-25T10:00:00Z, and a URL")

var (
	loggedURL  = regexp.MustCompile(`(?i)(?:^|[\s,;|"])((?:https?://|/)[^\s"]*)`)
	loggedTime = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?( ?(Z|UTC|[+-]\d\d:?\d\d))?|\b\d{10}(\d{3}|\d{4}|\.\d+)?\b`)
	// A time with no zone is taken for UTC.
	loggedLayouts = []string{
		"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
		"2006-01-02T15:04Z07:00", "2006-01-02T15:04", "20060102150405",
	}
)

// ReadChangeLog reads a publisher's list of changes: on each line a time and a URL, with anything between them.
// It skips other lines.
func ReadChangeLog(r io.Reader, base *weburl.URL, each func(Entry)) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	read, unread := 0, 0
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		if line == "" || line[0] == '#' {
			continue
		}
		if entry, ok := readChange(line, base); ok {
			read++
			each(entry)
		} else {
			unread++
		}
	}
	if read == 0 && unread > 1 { // one may be a title
		return ErrNoChangeLog
	}
	return lines.Err()
}

func readChange(line string, base *weburl.URL) (Entry, bool) {
	at := loggedURL.FindStringSubmatchIndex(line)
	if at == nil {
		return Entry{}, false
	}
	u, err := base.Resolve(strings.TrimRight(line[at[2]:at[3]], ",;|"))
	modified := parseLoggedTime(loggedTime.FindString(line[:at[2]] + " " + line[at[3]:]))
	return Entry{URL: u, Modified: modified}, err == nil && !modified.IsZero()
}

func parseLoggedTime(text string) time.Time {
	if number, err := strconv.ParseFloat(text, 64); err == nil && number < 1e13 {
		if number < 1e12 {
			number *= 1000
		}
		return time.UnixMilli(int64(number))
	}
	text = strings.ReplaceAll(text, "UTC", "Z")
	if !strings.Contains(text, "T") {
		text = strings.Replace(text, " ", "T", 1)
	}
	text = strings.ReplaceAll(text, " ", "")
	for _, layout := range loggedLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at
		}
	}
	return time.Time{}
}
