package frontier

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// In a trap, pages with no new content lead to more similar pages. So a URL is cut only if no
// other page leads to it, and the latest pages of its URL pattern have had no new content either.
const (
	// MinNovelty is how many new runs of words make a page productive.
	MinNovelty = 5

	patternLimit       = 20  // pages in a row with no new content, and one more for each that was productive,
	maxPatternBonus    = 100 // up to this many
	hostLimit          = 200 // of all a host's patterns together
	duplicateHostLimit = 10  // on a host that has had nothing new at all
)

var digits = regexp.MustCompile(`\d+`)

// urlPattern returns the pattern of the URLs similar to u, such as "example.com/calendar/*".
func urlPattern(u *weburl.URL) string {
	first, _, deeper := strings.Cut(u.Path()[1:], "/")
	first = digits.ReplaceAllString(first[:min(len(first), 100)], "9")
	switch {
	case deeper:
		first += "/*"
	case u.Query() != "":
		first += "?*"
	default:
		first = "*"
	}
	return scope.HostOf(u) + "/" + first
}

// candidatePattern is urlPattern for a link on a page with no new content. Hosts that lead to ever more hosts share a pattern too.
func candidatePattern(u, from *weburl.URL) string {
	switch {
	case scope.HostOf(u) == scope.HostOf(from):
		return urlPattern(u)
	case u.Site() == from.Site():
		return "*." + u.Site()
	}
	return "*"
}

func hostPattern(host string) string { return host + "/**" }

// updatePatternCounts counts a page for its URL patterns. A productive page also counts for the pattern that led to it.
func (tx *Tx) updatePatternCounts(ctx context.Context, lease Lease, noNewContent bool) error {
	patterns := []string{urlPattern(lease.URL), hostPattern(lease.Host)}
	if lease.trapCandidate != "" && lease.trapCandidate != patterns[0] {
		patterns = append(patterns, lease.trapCandidate)
	}
	from, err := weburl.Parse(lease.Referer)
	if err == nil && !noNewContent && lease.trapCandidate != "" && urlPattern(from) != patterns[0] {
		patterns = append(patterns, urlPattern(from))
	}
	for _, pattern := range patterns {
		err := tx.exec(ctx, `
			INSERT INTO frontier_families VALUES (?1, ?2, NOT ?2)
			ON CONFLICT DO UPDATE SET barren = (barren + 1) * ?2, productive = productive + (NOT ?2)`, pattern, noNewContent)
		if err != nil {
			return err
		}
	}
	return nil
}

// trapPattern returns the pattern for which a URL is to be cut, or "".
func (tx *Tx) trapPattern(ctx context.Context, lease Lease) (string, error) {
	if lease.trapCandidate == "" || lease.Version > 0 || scope.Matches(tx.options.NotTraps, lease.URL) {
		return "", nil
	}
	for i, pattern := range []string{lease.trapCandidate, hostPattern(lease.Host)} {
		var noNewContent, productive int
		err := tx.row(ctx, `SELECT barren, productive FROM frontier_families WHERE pattern = ?`, pattern).Scan(&noNewContent, &productive)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return "", err
		}
		limit := patternLimit + min(productive, maxPatternBonus)
		if isHostPattern := i == 1; isHostPattern {
			limit = hostLimit
			if productive == 0 {
				limit = duplicateHostLimit
			}
		}
		if noNewContent >= limit {
			return pattern, nil
		}
	}
	return "", nil
}

// RegexpOf returns a regular expression for the URLs of a trap's pattern.
func RegexpOf(pattern string) string {
	host, path, _ := strings.Cut(pattern, "/")
	if site, open := strings.CutPrefix(host, "*"); open {
		return `^https?://[^/]*` + regexp.QuoteMeta(site) + `[:/]`
	}
	switch path {
	case "**":
		path = ""
	case "*":
		path = `[^/?]*$`
	default:
		path = strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSuffix(path, "*")), "9", `\d+`)
	}
	return `^https?://(www\.)?` + regexp.QuoteMeta(host) + "/" + path
}
