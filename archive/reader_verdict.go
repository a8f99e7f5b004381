package archive

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive/internal/warc"
)

const (
	// sameHarvest is how far in time from a page another page's capture may be, and still fill its gap.
	sameHarvest = 24 * time.Hour
	// maxLaterCaptures bounds how many of a URL's captures are read to find one that replaces an earlier one.
	maxLaterCaptures = 10
)

// update brings a page's verdict up to what the archive holds now.
func (r *Reader) update(p *Page) error {
	if err := r.applyLosses(p); err != nil {
		return err
	}
	if err := r.mend(p); err != nil {
		return err
	}
	replacement, err := r.Replacement(p)
	p.Replaced = replacement != nil
	if p.Verified != nil {
		p.Verified.Gaps = len(p.Lacks())
	}
	if err == nil && p.Outcome == Skipped && strings.HasPrefix(p.Reason, UnreadList) {
		p.Replaced, err = r.wasReadLater(p)
	}
	return err
}

// UnreadList begins the Reason of a sitemap or a feed that could not be read. One that could has no page record.
const UnreadList = "a sitemap or a feed whose pages may be missing: "

func (r *Reader) wasReadLater(p *Page) (bool, error) {
	location := cmp.Or(p.FinalURL, p.URL)
	entries, err := r.Lookup(location)
	return slices.ContainsFunc(entries, func(e Entry) bool {
		return e.URL == location && e.Status == http.StatusOK && !e.IsBroken() && e.Time.Sub(p.Time).Seconds() > p.Seconds
	}), err
}

// mend closes the gaps that need no replay. A script or a style sheet may lead to more files, so only a patch closes its gap.
func (r *Reader) mend(p *Page) error {
	if p.Outcome != Partial {
		return nil
	}
	shortfall, mended := p.Shortfall(), false
	for i, problem := range p.Problems {
		if !problem.Gap || problem.Method != "" || problem.Type != "image" && problem.Type != "font" {
			continue
		}
		copyOf, err := r.goodCopy(p, problem.URL)
		if err != nil {
			return err
		}
		if copyOf != nil {
			p.Mend(i, *copyOf)
			mended = true
		}
	}
	if mended || len(p.gaps()) == 0 && shortfall != p.Reason {
		p.Decide(shortfall)
	}
	return nil
}

// goodCopy returns a capture of url that may stand in p, or nil. A new capture of the page itself alters no old one.
func (r *Reader) goodCopy(p *Page, url string) (*Entry, error) {
	entries, err := r.Lookup(url)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		isGood := e.URL == url && e.Method == http.MethodGet && e.Status == http.StatusOK && !e.IsBroken()
		switch {
		case !isGood:
			continue
		case e.PageID == p.ID && e.Time.Sub(p.Time).Seconds() <= p.Seconds: // it was judged then, as a bomb is
			continue
		case e.PageID == p.ID:
			return &e, nil
		case e.Time.Sub(p.Time).Abs() > sameHarvest:
			continue
		}
		owner, err := r.pageRow(e.PageID)
		if err != nil {
			return nil, err
		}
		if owner == nil || owner.URL != warc.PagePrefix+p.URL {
			return &e, nil
		}
	}
	return nil, nil
}

// Replacement returns the newest later capture of an incomplete page's URL that is no worse, or nil.
func (r *Reader) Replacement(p *Page) (*Page, error) {
	if !p.Outcome.IsIncomplete() {
		return nil, nil
	}
	records, err := r.Lookup(warc.PagePrefix + p.URL)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{p.ID: true}
	for _, record := range slices.Backward(records) {
		if seen[record.PageID] || !record.Time.After(p.Time) || record.URL != warc.PagePrefix+p.URL || len(seen) > maxLaterCaptures {
			continue
		}
		seen[record.PageID] = true
		later, err := r.storedPage(record.PageID)
		if errors.Is(err, ErrStore) {
			return nil, err
		}
		if later == nil { // Check reports one that is damaged
			continue
		}
		if err := r.applyLosses(later); err != nil {
			return nil, err
		}
		if err := r.mend(later); err != nil {
			return nil, err
		}
		if later.replaces(p) {
			return later, nil
		}
	}
	return nil, nil
}

func (p *Page) replaces(earlier *Page) bool {
	isDeadLink := p.Status == http.StatusNotFound || p.Status == http.StatusGone
	if earlier.Reason == lostReason && p.Outcome == Skipped { // the lost record may have said just that
		return true
	}
	return p.Outcome.HasPage() || earlier.Outcome.LacksPage() && (p.Outcome.LacksPage() || isDeadLink)
}

// rejects reports whether the page that e was captured for rejects it.
func (r *Reader) rejects(e Entry) (bool, error) {
	if e.IsBroken() || e.PageID == "" {
		return e.IsBroken(), nil
	}
	p, err := r.Page(e.PageID)
	if errors.Is(err, ErrStore) {
		return false, err
	}
	return p != nil && p.Rejects(e), nil
}
