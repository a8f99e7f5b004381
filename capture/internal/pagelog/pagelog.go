// Package pagelog collects what the steps of a capture have to say in the page's record.
package pagelog

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
)

const maxNotes = 100

// A Log is for one goroutine at a time.
type Log struct {
	Notes          []string
	PartialReasons []string          // why the page is partial, besides the resources that it lacks
	Problems       []archive.Problem // of what was never requested
}

// Note adds a sentence for the curator, once.
func (l *Log) Note(text string) {
	if len(l.Notes) < maxNotes && !slices.Contains(l.Notes, text) {
		l.Notes = append(l.Notes, text)
	}
}

// MarkPartial says why something that a reader could reach was left.
func (l *Log) MarkPartial(reason string) {
	if !slices.Contains(l.PartialReasons, reason) {
		l.PartialReasons = append(l.PartialReasons, reason)
	}
}

// AddUnfetchable lists content that lies behind a protocol other than HTTP.
func (l *Log) AddUnfetchable(url string) {
	const most = 500
	if len(l.Problems) >= most || slices.ContainsFunc(l.Problems, func(p archive.Problem) bool { return p.URL == url }) {
		return
	}
	scheme, _, _ := strings.Cut(url, ":")
	l.Problems = append(l.Problems, archive.Problem{URL: url, Cause: archive.Refused, Reason: "Copal cannot fetch " + scheme + " URLs"})
}

// DescribeStatus puts an HTTP status in words.
func DescribeStatus(status int) string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", status, http.StatusText(status)))
}
