package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/copal-archive/copal/archive/internal/external"
	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// Pages yields the pages, oldest first. It goes on after one that cannot be read.
// A page's Outcome is by what the archive holds now. One that Copal did not capture has none.
func (r *Reader) Pages() iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		batch := make([]pageRead, 0, r.pagesAhead())
		for found, err := range r.indexes.PageRows() {
			batch = append(batch, pageRead{row: found, err: err})
			if len(batch) < cap(batch) {
				continue
			}
			if !r.yieldPages(batch, yield) {
				return
			}
			batch = batch[:0]
		}
		r.yieldPages(batch, yield)
	}
}

// A pageRead is a page record's row and, once it has been read, its page.
type pageRead struct {
	row  *index.Row
	page *Page
	err  error
}

// pagesAhead is how many pages are read at a time. A store that is down must not be waited for once for each of many.
func (r *Reader) pagesAhead() int {
	if slices.ContainsFunc(r.indexes, func(x *index.Index) bool { return x.Segments != nil || x.Locator.Backend != nil }) {
		return 1
	}
	return 64
}

// yieldPages reads a batch on all cores, since the report that ends a crawl waits for every page. It reports whether to go on.
func (r *Reader) yieldPages(batch []pageRead, yield func(*Page, error) bool) bool {
	var readers sync.WaitGroup
	for part := range slices.Chunk(batch, len(batch)/runtime.GOMAXPROCS(0)+1) {
		readers.Go(func() {
			for i, read := range part {
				if read.err == nil {
					part[i].page, part[i].err = r.pageAt(read.row)
				}
			}
		})
	}
	readers.Wait()
	for _, read := range batch {
		if read.err == nil {
			read.err = r.update(read.page)
		}
		if !yield(read.page, read.err) {
			return false
		}
	}
	return true
}

// PageCount returns how many pages Pages would yield.
func (r *Reader) PageCount() (count int, err error) {
	for _, err := range r.indexes.PageRows() {
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

func (r *Reader) pageAt(found *index.Row) (p *Page, err error) {
	if slices.ContainsFunc(r.indexes, func(x *index.Index) bool { return x.IsLost(found.Entry) }) {
		return lostPage(found.Entry), nil
	}
	x := r.indexes[0]
	p = &Page{}
	if found.Type != external.TypeListed {
		if x, err = r.indexes.IndexOf(found.Entry); err != nil {
			return nil, err
		}
		if p, err = readPage(x, found.Entry); err != nil {
			return nil, err
		}
	}
	if x.Segments == nil || p.Version > 0 {
		return p, nil
	}
	// Browsertrix's page records leave the title, among other things, to the page list.
	p.ID, p.URL = found.PageID, cmp.Or(p.URL, found.URL[len(warc.PagePrefix):])
	if p.Time.IsZero() {
		p.Time = found.Time
	}
	listed, err := r.external.ListedPage(p.ID)
	if listed != nil {
		p.Title, p.Status, p.MIME, p.Seed = listed.Title, listed.Status, listed.MIME, listed.Seed
	}
	return p, err
}

func pageByID(x *index.Index, id string) (*Page, error) {
	found, err := x.PageRow(id)
	if found == nil {
		return nil, err
	}
	return readPage(x, found.Entry)
}

func readPage(x *index.Index, e Entry) (*Page, error) {
	var p Page
	b, err := x.OpenRecord(e)
	if err == nil {
		err = json.NewDecoder(b).Decode(&p)
		if _, otherShape := errors.AsType[*json.UnmarshalTypeError](err); otherShape && x.Segments != nil && p.Version == 0 {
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

// Page returns the page with this ID as Pages would, or nil if there is none.
func (r *Reader) Page(id string) (*Page, error) {
	p, err := r.storedPage(id)
	if p == nil {
		return nil, err
	}
	return p, r.update(p)
}

func (r *Reader) storedPage(id string) (*Page, error) {
	found, err := r.pageRow(id)
	if found == nil {
		return nil, err
	}
	return r.pageAt(found)
}

func (r *Reader) pageRow(id string) (*index.Row, error) {
	for _, x := range slices.Backward(r.indexes) {
		if found, err := x.PageRow(id); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// PagesAfter follows a collection as it grows. It returns some of the pages that were written or
// rewritten since a mark, which is 0 at first, and the mark to go on from. Reindex voids all marks.
func (r *Reader) PagesAfter(ctx context.Context, mark int64) (pages []*Page, next int64, err error) {
	x := r.indexes[len(r.indexes)-1]
	rows, next, err := x.PageRowsAfter(ctx, mark)
	if err != nil {
		return nil, mark, err
	}
	for _, found := range rows {
		latest, err := x.PageRow(found.PageID)
		if err != nil {
			return nil, mark, err
		}
		if latest == nil { // a reindex has removed it
			continue
		}
		p, err := readPage(x, latest.Entry)
		if errors.Is(err, ErrStore) {
			return nil, mark, err
		}
		if p == nil { // Check reports one that is damaged
			continue
		}
		if err := r.update(p); err != nil {
			return nil, mark, err
		}
		pages = append(pages, p)
	}
	return pages, next, nil
}
