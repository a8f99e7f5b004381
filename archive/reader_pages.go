package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// Pages yields the pages, oldest first. It goes on after one that cannot be read.
// A page that Copal did not capture has no Outcome.
func (r *Reader) Pages() iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		for found, err := range r.pageRows() {
			var p *Page
			if err == nil {
				p, err = r.pageAt(found)
			}
			if !yield(p, err) {
				return
			}
		}
	}
}

// PageCount returns how many pages Pages would yield.
func (r *Reader) PageCount() (count int, err error) {
	for _, err := range r.pageRows() {
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

// pageRows merges the pages of all indexes by time. An error is the last thing yielded.
func (r *Reader) pageRows() iter.Seq2[*row, error] {
	return func(yield func(*row, error) bool) {
		heads := make([]*row, len(r.indexes))
		pulls := make([]func() (*row, error, bool), len(r.indexes))
		for i := range r.indexes {
			next, stop := iter.Pull2(latestPages(r.indexes[i], r.indexes[i+1:]))
			defer stop()
			pulls[i] = next
		}
		for {
			oldest := -1
			for i, pull := range pulls {
				var err error
				if heads[i] == nil {
					heads[i], err, _ = pull()
				}
				if err != nil {
					yield(nil, err)
					return
				}
				if heads[i] != nil && (oldest < 0 || heads[i].Time.Before(heads[oldest].Time)) {
					oldest = i
				}
			}
			if oldest < 0 || !yield(heads[oldest], nil) {
				return
			}
			heads[oldest] = nil
		}
	}
}

// latestPages yields the pages of x that nothing supersedes, there or in a later index.
func latestPages(x *index, later []*index) iter.Seq2[*row, error] {
	const latestOfEach = `WHERE traits&2 AND NOT EXISTS (
		SELECT 1 FROM archive_records WHERE traits&2 AND page_id = r.page_id AND (time, rowid) > (r.time, r.rowid)) ORDER BY time, rowid`
	return func(yield func(*row, error) bool) {
		for found, err := range x.rows(context.Background(), latestOfEach) {
			var newer *row
			for i := 0; i < len(later) && newer == nil && err == nil; i++ {
				newer, err = later[i].pageRow(found.PageID)
			}
			if newer == nil && !yield(found, err) {
				return
			}
		}
	}
}

func (r *Reader) pageAt(found *row) (p *Page, err error) {
	x, p := r.loose, &Page{}
	if found.Type != typeListed {
		if x, err = r.indexOf(found.Entry); err != nil {
			return nil, err
		}
		if p, err = x.readPage(found.Entry); err != nil {
			return nil, err
		}
	}
	if x != r.loose || p.Version > 0 {
		return p, nil
	}
	// Browsertrix's page records leave the title, among other things, to the page list.
	p.ID, p.URL = found.PageID, cmp.Or(p.URL, found.URL[len(pagePrefix):])
	if p.Time.IsZero() {
		p.Time = found.Time
	}
	return p, x.describePage(p)
}

func (x *index) pageRow(id string) (*row, error) {
	return x.first(context.Background(), "WHERE traits&2 AND page_id = ? ORDER BY time DESC, rowid DESC", oneLine(id))
}

func (x *index) page(id string) (*Page, error) {
	found, err := x.pageRow(id)
	if found == nil {
		return nil, err
	}
	return x.readPage(found.Entry)
}

func (x *index) readPage(e Entry) (*Page, error) {
	var p Page
	b, err := x.openRecord(e)
	if err == nil {
		err = json.NewDecoder(b).Decode(&p)
		if _, otherShape := errors.AsType[*json.UnmarshalTypeError](err); otherShape && x.parts != nil && p.Version == 0 {
			err = nil // as Browsertrix's have had
		}
		err = errors.Join(err, b.Close())
	}
	if p.Version > pageVersion {
		err = fmt.Errorf("it is of version %d: upgrade Copal to read it", p.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the record %.200s in %s: %w", e.URL, e.File, err)
	}
	return &p, nil
}

// Page returns the page with this ID, or nil if there is none.
func (r *Reader) Page(id string) (*Page, error) {
	for _, x := range slices.Backward(r.indexes) {
		if found, err := x.pageRow(id); err != nil {
			return nil, err
		} else if found != nil {
			return r.pageAt(found)
		}
	}
	return nil, nil
}

// PagesAfter follows a collection as it grows. It returns some of the pages that were written or
// rewritten since a mark, which is 0 at first, and the mark to go on from. Reindex voids all marks.
func (r *Reader) PagesAfter(ctx context.Context, mark int64) (pages []*Page, next int64, err error) {
	const stride = 5000 // records
	x := r.indexes[len(r.indexes)-1]
	if err := x.db.QueryRowContext(ctx, "SELECT min(coalesce(max(rowid), 0), ?) FROM archive_records", mark+stride).Scan(&next); err != nil {
		return nil, mark, indexError(err)
	}
	for found, err := range x.rows(ctx, "WHERE rowid > ? AND rowid <= ? AND +traits&2 ORDER BY rowid", mark, next) {
		if err != nil {
			return nil, mark, err
		}
		p, err := x.page(found.PageID)
		if errors.Is(err, ErrStore) {
			return nil, mark, err
		}
		if p != nil { // Check reports one that is damaged
			pages = append(pages, p)
		}
	}
	return pages, next, nil
}
