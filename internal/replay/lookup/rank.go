package lookup

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
)

// sameHarvest is how far in time from a page another page's capture may be, and still count as of its time.
const sameHarvest = 24 * time.Hour

// rank puts the best first. What the page itself was sent comes in the order that it was, one for each turn.
func (p *PageReplay) rank(entries []archive.Entry, q lookupKey, turn int) []archive.Entry {
	isExact := func(e archive.Entry) bool { return e.URL == q.url }
	slices.SortStableFunc(entries, func(a, b archive.Entry) int {
		return cmp.Or(prefer(isExact, a, b), prefer(p.isOwn, a, b), prefer(p.isShared, a, b), cmp.Compare(p.distance(a), p.distance(b)))
	})
	isBroken := p.page.Rejects
	isUsable := func(e archive.Entry) bool { return !isBroken(e) }
	if slices.ContainsFunc(entries, func(e archive.Entry) bool { return isBroken(e) && p.distance(e) <= p.distance(entries[0]) }) {
		// Only a good capture replaces a broken one. A later 404 would hide the gap.
		isUsable = func(e archive.Entry) bool {
			return !isBroken(e) && (e.Status < http.StatusBadRequest || p.isOfCapture(e))
		}
	}
	slices.SortStableFunc(entries, func(a, b archive.Entry) int { return cmp.Or(prefer(isUsable, a, b), prefer(isBroken, a, b)) })
	followsOn := func(i int) bool {
		return p.isOwn(entries[i]) && isUsable(entries[i]) && isExact(entries[i]) == isExact(entries[0])
	}
	used := 0
	for used < turn && used+1 < len(entries) && followsOn(used+1) {
		used++
	}
	if used == 0 {
		return entries
	}
	return slices.Concat(entries[used:used+1], entries[:used], entries[used+1:])
}

func (p *PageReplay) distance(e archive.Entry) time.Duration { return e.Time.Sub(p.page.Time).Abs() }

func (p *PageReplay) isOwn(e archive.Entry) bool {
	return e.PageID != "" && e.PageID == p.page.ID && e.Time.After(p.page.Time.Add(-time.Second))
}

// isShared reports whether e may be the earlier page's capture that the page was given in place of its own.
func (p *PageReplay) isShared(e archive.Entry) bool {
	return p.page.Resources[e.URL].Shared && p.precedesEnd(e) && p.distance(e) <= sameHarvest
}

func (p *PageReplay) precedesEnd(e archive.Entry) bool {
	return e.Time.Sub(p.page.Time).Seconds() <= p.page.Seconds
}

// isOfCapture reports whether e was captured while the page was, and not by a patch.
func (p *PageReplay) isOfCapture(e archive.Entry) bool {
	return e.PageID == p.page.ID && p.precedesEnd(e)
}

// IsFromAnotherTime reports whether e is not what the page had when it was captured. Of another tool's page, only the dates tell.
func (p *PageReplay) IsFromAnotherTime(e archive.Entry) bool {
	if p.page.Outcome == "" {
		return p.distance(e) > sameHarvest
	}
	return !p.precedesEnd(e) || p.distance(e) > sameHarvest || p.lacks(e.URL) && !p.isOwn(e)
}

// lacks reports whether the page's record has url as a gap.
func (p *PageReplay) lacks(url string) bool {
	return slices.ContainsFunc(p.page.Problems, func(problem archive.Problem) bool { return problem.Gap && problem.URL == url })
}

func prefer(isBetter func(archive.Entry) bool, a, b archive.Entry) int {
	switch {
	case isBetter(a) == isBetter(b):
		return 0
	case isBetter(a):
		return -1
	}
	return 1
}
