package coordinator

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/net/formurl"
)

// LogFile is the crawl log's name within a collection. docs/formats.md describes it.
const LogFile = "crawl.jsonl"

type logLine struct {
	Version int             `json:"v"`
	Time    time.Time       `json:"time"`
	URL     string          `json:"url"`
	Method  string          `json:"method,omitempty"`
	Status  int             `json:"status"`
	Size    int64           `json:"size"`
	Type    string          `json:"type,omitempty"`
	Digest  string          `json:"digest,omitempty"`
	Revisit bool            `json:"revisit,omitempty"`
	Via     string          `json:"via,omitempty"`
	Route   string          `json:"route,omitempty"`
	Outcome archive.Outcome `json:"outcome,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	Revised bool            `json:"revised,omitempty"`
}

// A crawlLog has a line for each URL that was requested, or that a rule blocked.
type crawlLog struct {
	file   *os.File
	buffer *bufio.Writer
	lines  *json.Encoder
}

func openLog(dir string) (*crawlLog, error) {
	file, err := os.OpenFile(filepath.Join(dir, LogFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	l := &crawlLog{file: file, buffer: bufio.NewWriterSize(file, 64<<10)}
	l.lines = json.NewEncoder(l.buffer)
	l.lines.SetEscapeHTML(false)
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		last := []byte{0}
		if _, err := file.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
			_ = l.buffer.WriteByte('\n') // after a line that a kill has cut
		}
	}
	return l, nil
}

func (l *crawlLog) add(lease frontier.Lease, result *capture.Result) {
	page := &result.Page
	pageLogged := false
	asked := lease.URL.String()
	if post, ok := formurl.ParseLink(lease.URL); ok {
		asked = post.Action.String()
	}
	write := func(line logLine) {
		line.Version, line.Time, line.Via, line.Route = 1, line.Time.UTC(), page.URL, page.Route
		if line.URL == asked && !pageLogged {
			line.Via, line.Outcome, line.Reason = formurl.WithoutPayload(lease.Referer), page.Outcome, page.Reason
			pageLogged = true
		}
		_ = l.lines.Encode(line) // the buffer keeps the error
	}
	for _, f := range result.Fetches {
		line := logLine{Time: f.Time, URL: f.URL, Status: f.Status, Size: f.Size, Type: f.MIME, Digest: f.Digest, Revisit: f.Type == "revisit"}
		if f.Method != "GET" {
			line.Method = f.Method
		}
		write(line)
	}
	for _, p := range page.Problems {
		if p.Cause == archive.Unanswered || p.Cause == archive.Refused {
			write(logLine{Time: page.Time, URL: p.URL, Method: p.Method, Reason: p.Reason})
		}
	}
	if !pageLogged {
		write(logLine{Time: page.Time, URL: lease.URL.String()})
	}
}

// addRevision gives a page's new verdict, for which nothing was requested.
func (l *crawlLog) addRevision(page *archive.Page) {
	_ = l.lines.Encode(logLine{ // the buffer keeps the error
		Version: 1, Time: time.Now().UTC(), URL: page.URL, Status: page.Status, Outcome: page.Outcome, Reason: page.Reason, Revised: true,
	})
}

func (l *crawlLog) flush() error { return l.buffer.Flush() }

func (l *crawlLog) close() error {
	if l == nil {
		return nil
	}
	flushErr := l.flush()
	return cmp.Or(flushErr, l.file.Close())
}
