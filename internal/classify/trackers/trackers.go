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

// Match reports whether u is a tracker's or an advertiser's, going by its name.
func Match(u *weburl.URL) bool {
	return hostName.MatchString(u.Host) || fileName.MatchString(u.Path()) ||
		slices.ContainsFunc(domains, func(domain string) bool { return u.Host == domain || strings.HasSuffix(u.Host, "."+domain) })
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
