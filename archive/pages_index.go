package archive

import (
	"context"
	"iter"
	"time"
)

// pageRows merges the pages of all indexes by time. An error is the last thing yielded.
func (s indexSet) pageRows() iter.Seq2[*row, error] {
	return func(yield func(*row, error) bool) {
		heads := make([]*row, len(s))
		pulls := make([]func() (*row, error, bool), len(s))
		for i := range s {
			next, stop := iter.Pull2(latestPages(s[i], s[i+1:]))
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
	const latestOfEach = `WHERE ` + index__SQLIsPage + ` AND NOT EXISTS (
		SELECT 1 FROM archive_records WHERE ` + index__SQLIsPage + ` AND page_id = r.page_id AND (time, rowid) > (r.time, r.rowid)) ORDER BY time, rowid`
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

func (x *index) pageRow(id string) (*row, error) {
	return x.first(context.Background(), "WHERE "+index__SQLIsPage+" AND page_id = ? ORDER BY time DESC, rowid DESC", oneLine(id))
}

// PageRowsAfter returns the page records among the next rows after mark, and the mark to go on from.
func (x *index) PageRowsAfter(ctx context.Context, mark int64) (rows []*row, next int64, err error) {
	const stride = 5000 // records
	const lastRow = "SELECT min(coalesce(max(rowid), 0), ?) FROM archive_records"
	if err := x.db.QueryRowContext(ctx, lastRow, mark+stride).Scan(&next); err != nil {
		return nil, mark, indexError(err)
	}
	// The plus keeps SQLite from using the index of all pages.
	for found, err := range x.rows(ctx, "WHERE rowid > ? AND rowid <= ? AND +"+index__SQLIsPage+" ORDER BY rowid", mark, next) {
		if err != nil {
			return nil, mark, err
		}
		rows = append(rows, found)
	}
	return rows, next, nil
}

// RowsOfPage returns a page's own records of urls and, of each resource that it shared, the one nearest to its time.
func (x *index) RowsOfPage(ctx context.Context, id string, captured time.Time, urls []string) (rows []row, err error) {
	const nearestFirst = "WHERE key = ? AND url = ? ORDER BY page_id != ?, abs(time - ?)"
	for _, url := range urls {
		before := len(rows)
		for r, err := range x.rows(ctx, nearestFirst, keyOf(url), cleanURL(url), id, captured.UnixMilli()) {
			if err != nil {
				return nil, err
			}
			if r.PageID != id && (len(rows) > before || r.Type == typeResource) {
				break
			}
			rows = append(rows, *r)
		}
	}
	return rows, nil
}
