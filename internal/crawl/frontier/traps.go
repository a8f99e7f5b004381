package frontier

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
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

	// The patterns that are kept of one host. Past them, hostLimit still ends a trap.
	maxPatterns           = 5000
	maxProductivePatterns = 1000
)

// updatePatternCounts counts a page for its URL patterns. A productive page also counts for the pattern that led to it.
func (tx *Tx) updatePatternCounts(ctx context.Context, lease Lease, noNewContent bool) error {
	from, _ := weburl.Parse(lease.Referer) // a seed has none
	patterns := []string{hostPattern(lease.Host)}
	if !strings.HasPrefix(lease.trapCandidate, lease.Host+"/") {
		patterns = append(patterns, urlPattern(lease.URL, from))
	}
	if lease.trapCandidate != "" {
		patterns = append(patterns, lease.trapCandidate)
	}
	if from != nil && from.Target == lease.URL.Path() && lease.URL.Query() != "" { // the first filter on a list
		patterns = append(patterns, allQueries(lease.URL))
	}
	if from != nil && !noNewContent && lease.trapCandidate != "" {
		patterns = append(patterns, cmp.Or(lease.refererPattern, urlPattern(from, from)))
		// A list may have run ahead of its articles, and have been cut before they could speak for it.
		if err := tx.requeue(ctx, `state = 'cut' AND suspect = ?`, patterns[len(patterns)-1]); err != nil {
			return err
		}
	}
	slices.Sort(patterns)
	for _, pattern := range slices.Compact(patterns) {
		if err := tx.countPattern(ctx, lease.Host, pattern, noNewContent); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) countPattern(ctx context.Context, host, pattern string, noNewContent bool) error {
	updated, err := tx.result(ctx, `
		UPDATE frontier_families SET barren = (barren + 1) * ?2, productive = productive + (NOT ?2) WHERE pattern = ?1`,
		pattern, noNewContent)
	if err != nil {
		return err
	}
	if found, _ := updated.RowsAffected(); found > 0 { // the driver always knows
		return nil
	}
	room := maxProductivePatterns
	if noNewContent {
		room = maxPatterns
	}
	cached, err := tx.cachedHost(ctx, host)
	if err != nil {
		return err
	}
	if cached.patterns == 0 {
		err := tx.row(ctx, `SELECT count(*) FROM frontier_families WHERE pattern >= ? AND pattern < ?`, host+"/", host+"0").
			Scan(&cached.patterns)
		if err != nil {
			return err
		}
	}
	if cached.patterns >= room && strings.HasPrefix(pattern, host) && pattern != hostPattern(host) {
		return nil
	}
	cached.patterns++
	return tx.exec(ctx, `INSERT INTO frontier_families VALUES (?1, ?2, NOT ?2)`, pattern, noNewContent)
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
