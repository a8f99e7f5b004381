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

// A trap feeds on itself: pages with nothing new lead to more of their like. So a URL is cut only if
// no page but such barren ones leads to it, and its family's latest pages have all been barren too.
const (
	// MinNovelty is how many new runs of words make a page productive.
	MinNovelty = 5

	familyPatience = 20  // barren pages in a row, and one more for each that was productive,
	earnedPatience = 100 // up to this many
	hostPatience   = 200 // of all a host's families together
	clonePatience  = 10  // on a host that has had nothing new at all
)

var digits = regexp.MustCompile(`\d+`)

// familyOf returns the pattern of u's like, such as "example.com/calendar/*".
func familyOf(u *weburl.URL) string {
	first, _, deeper := strings.Cut(u.Path()[1:], "/")
	switch first = digits.ReplaceAllString(first[:min(len(first), 100)], "9"); {
	case deeper:
		first += "/*"
	case u.Query() != "":
		first += "?*"
	default:
		first = "*"
	}
	return scope.HostOf(u) + "/" + first
}

// suspectFamily is familyOf for a link on a barren page. Hosts that lead to ever more hosts are a family too.
func suspectFamily(u, from *weburl.URL) string {
	switch {
	case scope.HostOf(u) == scope.HostOf(from):
		return familyOf(u)
	case u.Site() == from.Site():
		return "*." + u.Site()
	}
	return "*"
}

func wholeHost(host string) string { return host + "/**" }

// judge counts a page for its families. A page that is productive speaks for the family that led to it, too.
func (tx *Tx) judge(ctx context.Context, lease Lease, barren bool) error {
	patterns := []string{familyOf(lease.URL), wholeHost(lease.Host)}
	if lease.suspect != "" && lease.suspect != patterns[0] {
		patterns = append(patterns, lease.suspect)
	}
	if from, err := weburl.Parse(lease.Referer); err == nil && !barren && lease.suspect != "" && familyOf(from) != patterns[0] {
		patterns = append(patterns, familyOf(from))
	}
	for _, pattern := range patterns {
		err := tx.exec(ctx, `
			INSERT INTO frontier_families VALUES (?1, ?2, NOT ?2)
			ON CONFLICT DO UPDATE SET barren = (barren + 1) * ?2, productive = productive + (NOT ?2)`, pattern, barren)
		if err != nil {
			return err
		}
	}
	return nil
}

// trapOf returns the pattern for which a URL is to be cut, or "".
func (tx *Tx) trapOf(ctx context.Context, lease Lease) (string, error) {
	if lease.suspect == "" || lease.Version > 0 || scope.Matches(tx.options.NotTraps, lease.URL) {
		return "", nil
	}
	for i, pattern := range []string{lease.suspect, wholeHost(lease.Host)} {
		var barren, productive int
		err := tx.row(ctx, `SELECT barren, productive FROM frontier_families WHERE pattern = ?`, pattern).Scan(&barren, &productive)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return "", err
		}
		patience := familyPatience + min(productive, earnedPatience)
		if i == 1 {
			patience = map[bool]int{true: clonePatience, false: hostPatience}[productive == 0]
		}
		if barren >= patience {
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
