// Package trackers recognises analytics and advertising requests.
// They are recorded like any other, but a page is complete without them.
package trackers

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

var (
	//go:embed domains.txt
	domainList string
	//go:embed hostwords.txt
	hostWordList string
	//go:embed filewords.txt
	fileWordList string
)

var (
	domains  = entries(domainList)
	hostName = regexp.MustCompile(`^` + anyOf(hostWordList) + `\d*\.`)
	fileName = regexp.MustCompile(`(?i)/` + anyOf(fileWordList) + `(\.(gif|png|js|php|cgi))?$`)
)

// Match reports whether u is a tracker's or an advertiser's, going by its name. Nothing on the page's own site is.
func Match(u, page *weburl.URL) bool {
	isNamed := hostName.MatchString(u.Host) || fileName.MatchString(u.Path()) ||
		slices.ContainsFunc(domains, func(domain string) bool { return u.Host == domain || strings.HasSuffix(u.Host, "."+domain) })
	return isNamed && u.Site() != page.Site()
}

// largestReceipt is the most bytes with which a counter answers: a pixel, or a word such as "ok".
const largestReceipt = 70

// A Request is one that a page has made, with what came of it.
type Request struct {
	URL, Page *weburl.URL
	IsImage   bool
	Sends     bool  // its method is not GET
	Answered  bool  // with success
	Length    int64 // of that answer's body; negative if it is not known
}

// IsCounter reports whether r only tells a site of a visit, as a site's own counter does. A name is not enough:
// the answer must be empty or, where there is none, the request must carry a report.
func IsCounter(r Request) bool {
	isNamedFile := fileName.MatchString(r.URL.Path())
	switch {
	case !isNamedFile && (r.URL.Host == r.Page.Host || !hostName.MatchString(r.URL.Host)):
		return false
	case r.Answered:
		return r.Length >= 0 && r.Length <= largestReceipt
	}
	query := r.URL.Query()
	return isNamedFile && (r.Sends || r.IsImage && query != "") || strings.Contains(query, r.Page.Host)
}

// entries returns the lines of a list, without blank lines and comments.
func entries(list string) (found []string) {
	for line := range strings.Lines(list) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			found = append(found, line)
		}
	}
	return found
}

// anyOf returns a regular expression for any entry of a list.
func anyOf(list string) string {
	words := entries(list)
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	return "(" + strings.Join(words, "|") + ")"
}
