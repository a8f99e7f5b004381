package archive

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

const lostReason = "its record is lost, with a WARC file that is gone or damaged"

// HasLostRecords reports whether a page from a [Reader] lacks something because a file of the collection is gone or damaged.
func (p *Page) HasLostRecords() bool {
	return p.Reason == lostReason || slices.ContainsFunc(p.Problems, func(problem Problem) bool { return problem.Reason == lostReason })
}

// lostRecords are those that cannot be read: in lost bytes, or revisits whose originals are.
type lostRecords struct {
	byURL map[string][]Entry
}

func (l *lostRecords) has(e Entry) bool {
	return slices.ContainsFunc(l.byURL[e.URL], func(lost Entry) bool { return lost.File == e.File && lost.Offset == e.Offset })
}

func (r *Reader) lostRecords() (*lostRecords, error) {
	if lost := r.lost.Load(); lost != nil {
		return lost, nil
	}
	lost := &lostRecords{byURL: map[string][]Entry{}}
	for _, x := range r.collections() {
		if err := lost.addFrom(x); err != nil {
			return nil, err
		}
	}
	r.lost.Store(lost)
	return lost, nil
}

func (l *lostRecords) addFrom(x *index.Index) error {
	ctx := context.Background()
	originals := map[index.DedupKey]bool{}
	for row, err := range x.LostRows(ctx) {
		if err != nil {
			return err
		}
		l.byURL[row.URL] = append(l.byURL[row.URL], row.Entry)
		if row.Has(index.IsOriginal) {
			originals[row.DedupKey()] = true
		}
	}
	for key := range originals {
		if other, err := x.Find(key); other != nil || err != nil { // a store that is down has lost nothing
			delete(originals, key)
		}
	}
	if len(originals) == 0 {
		return nil
	}
	for row, err := range x.Rows(ctx, "WHERE type = 'revisit'") {
		if err != nil {
			return err
		}
		if originals[row.DedupKey()] {
			l.byURL[row.URL] = append(l.byURL[row.URL], row.Entry)
		}
	}
	return nil
}

// withoutLost takes the results of a lookup.
func (r *Reader) withoutLost(entries []Entry, err error) ([]Entry, error) {
	if err != nil {
		return nil, err
	}
	lost, err := r.lostRecords()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, lost.has), nil
}

// lostPage stands for a page whose own record is lost.
func lostPage(record Entry) *Page {
	return &Page{
		Version: pageVersion, ID: record.PageID, URL: strings.TrimPrefix(record.URL, warc.PagePrefix), Time: record.Time,
		Outcome: Failed, Reason: lostReason,
	}
}

// applyLosses takes from a page what it has lost since its capture.
func (r *Reader) applyLosses(p *Page) error {
	lost, err := r.lostRecords()
	if err != nil || len(lost.byURL) == 0 || !p.Outcome.HasPage() {
		return err
	}
	location, _, _ := strings.Cut(cmp.Or(p.FinalURL, p.URL), "#")
	if slices.ContainsFunc(lost.byURL[location], func(e Entry) bool { return e.PageID == p.ID }) {
		p.Outcome, p.Reason, p.Status = Failed, lostReason, 0
		return nil
	}
	shortfall := p.Shortfall()
	for _, url := range slices.Sorted(maps.Keys(p.Resources)) {
		resource := p.Resources[url]
		if len(lost.byURL[url]) == 0 || resource.Status >= http.StatusBadRequest {
			continue
		}
		others, err := r.Lookup(url)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(others, func(e Entry) bool { return e.URL == url && standsIn(e, p, lost.byURL[url]) }) {
			delete(p.Resources, url)
			p.Problems = append(p.Problems, Problem{URL: url, Type: resource.Type, Cause: Missing, Reason: lostReason, Gap: true})
		}
	}
	if p.HasLostRecords() {
		p.Decide(shortfall)
	}
	return nil
}

// standsIn reports whether e is as good for p as one of the lost records was.
func standsIn(e Entry, p *Page, lost []Entry) bool {
	isSame := slices.ContainsFunc(lost, func(other Entry) bool { return other.Digest == e.Digest })
	return !e.IsBroken() && e.Status < http.StatusBadRequest && (isSame || e.Time.Sub(p.Time).Abs() <= sameHarvest)
}
