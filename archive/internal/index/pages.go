package index

import (
	"context"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive/internal/warc"
)

// PageRows merges the pages of all indexes by time. An error is the last thing yielded.
func (s Set) PageRows() iter.Seq2[*Row, error] {
	var pages []iter.Seq2[*Row, error]
	for i := range s {
		pages = append(pages, latestPages(s[i], s[i+1:]))
	}
	return Merge(pages, func(a, b *Row) int { return a.Time.Compare(b.Time) })
}

// latestPages yields the pages of x that nothing supersedes, there or in a later index.
func latestPages(x *Index, later []*Index) iter.Seq2[*Row, error] {
	const latestOfEach = `WHERE ` + SQLIsPage + ` AND NOT EXISTS (
		SELECT 1 FROM archive_records WHERE ` + SQLIsPage + ` AND page_id = r.page_id AND (time, rowid) > (r.time, r.rowid))
		ORDER BY time, rowid`
	return func(yield func(*Row, error) bool) {
		for found, err := range x.Rows(context.Background(), latestOfEach) {
			var newer *Row
			for i := 0; i < len(later) && newer == nil && err == nil; i++ {
				newer, err = later[i].PageRow(found.PageID)
			}
			if newer == nil && !yield(found, err) {
				return
			}
		}
	}
}

func isGood(r Row) bool { return r.Status < http.StatusBadRequest && r.Truncated == "" }

func (x *Index) PageRow(id string) (*Row, error) {
	return x.First(context.Background(), "WHERE "+SQLIsPage+" AND page_id = ? ORDER BY time DESC, rowid DESC", warc.OneLine(id))
}

// PageRowsAfter returns the page records among the next rows after mark, and the mark to go on from.
func (x *Index) PageRowsAfter(ctx context.Context, mark int64) (rows []*Row, next int64, err error) {
	const stride = 5000 // records
	const lastRow = "SELECT min(coalesce(max(rowid), 0), ?) FROM archive_records"
	if err := x.DB.QueryRowContext(ctx, lastRow, mark+stride).Scan(&next); err != nil {
		return nil, mark, WrapError(err)
	}
	// The plus keeps SQLite from using the index of all pages.
	for found, err := range x.Rows(ctx, "WHERE rowid > ? AND rowid <= ? AND +"+SQLIsPage+" ORDER BY rowid", mark, next) {
		if err != nil {
			return nil, mark, err
		}
		rows = append(rows, found)
	}
	return rows, next, nil
}

// RowsOfPage returns a page's own records of urls and, where it has no good one, the good one nearest to its time.
func (x *Index) RowsOfPage(ctx context.Context, id string, captured time.Time, urls []string) (rows []Row, err error) {
	const nearestFirst = "WHERE key = ? AND url = ? ORDER BY page_id != ?, status >= 400 OR truncated != '', abs(time - ?)"
	for _, url := range urls {
		before := len(rows)
		for r, err := range x.Rows(ctx, nearestFirst, KeyOf(url), warc.CleanURL(url), id, captured.UnixMilli()) {
			if err != nil {
				return nil, err
			}
			isNeeded := len(rows) == before || isGood(*r) && !slices.ContainsFunc(rows[before:], isGood)
			if r.PageID != id && (!isNeeded || r.Type == warc.TypeResource) {
				break
			}
			rows = append(rows, *r)
		}
	}
	return rows, nil
}
