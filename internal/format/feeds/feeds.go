// Package feeds reads the lists that a site keeps of its own pages: sitemaps,
// sitemap indexes, RSS and Atom.
package feeds

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/format/xmlscan"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	sniffSize = 1 << 10
	maxSize   = 100 << 20
	maxToken  = 16 << 20 // a feed may hold a whole article, with its images inline
	maxValue  = 64 << 10
	maxDepth  = 100
)

// ErrNoFeed reports a document of some other kind, such as an error page.
var ErrNoFeed = errors.New("it is neither a sitemap nor a feed")

var (
	errTruncated = errors.New("it breaks off before its end")
	errTooBig    = fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	errTooLong   = fmt.Errorf("a single line or value in it is larger than %d MiB", maxToken>>20)
	errTooDeep   = fmt.Errorf("its elements are nested more than %d deep", maxDepth)
)

// An Entry is one address in a sitemap or a feed.
type Entry struct {
	URL       *weburl.URL
	Modified  time.Time // zero if none is given
	Index     bool      // a child sitemap, or a feed's next page
	Enclosure bool      // a file that belongs to a feed's item, such as a podcast's episode
}

// Is reports whether the first KiB of start begins an XML sitemap, a sitemap
// index, or an RSS or Atom feed.
func Is(start []byte) bool {
	start = start[:min(len(start), sniffSize)]
	text := bufio.NewReaderSize(xmlscan.ToUTF8(bytes.NewReader(start), start), sniffSize)
	if !isMarkup(text) {
		return false
	}
	s := xmlscan.NewScanner(text, maxToken)
	for s.Scan() {
		if s.Kind == xmlscan.StartTag {
			return isRoot(readTag(s))
		}
	}
	return false
}

// Read calls each for every address in a sitemap or feed, which may be gzipped
// or plain text. It gives what stands before any damage, and then an error.
func Read(r io.Reader, base *weburl.URL, each func(Entry)) error {
	text, err := open(r)
	if err != nil {
		return explain(err)
	}
	if isMarkup(text) {
		return explain(readXML(text, base, each))
	}
	return explain(readLines(text, each))
}

// isMarkup consumes leading white space, of which templates leave a lot.
func isMarkup(r *bufio.Reader) bool {
	for {
		c, _, err := r.ReadRune()
		if err != nil {
			return false
		}
		if c > ' ' && c != '\ufeff' {
			return r.UnreadRune() == nil && c == '<'
		}
	}
}

func readLines(r *bufio.Reader, each func(Entry)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxToken)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if i := bytes.IndexAny(data, "\r\n"); i >= 0 {
			return i + 1, data[:i], nil
		}
		// After a failure, the last line is only part of an address.
		return bufio.ScanLines(data, atEOF && lines.Err() == nil)
	})
	result := ErrNoFeed
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		if len(line) > maxValue || !strings.Contains(line, "://") {
			continue
		}
		if u, err := weburl.Parse(line); err == nil {
			each(Entry{URL: u})
			result = nil
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return result
}
