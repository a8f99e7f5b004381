package archive

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
)

// KeyOf returns the SURT key under which an index has url, such as "com,example)/a?x=1".
func KeyOf(url string) string { return index.KeyOf(url) }

// KeyAfter returns a text that sorts after every key which starts with prefix, and before all later keys.
func KeyAfter(prefix string) string { return prefix + "\U0010FFFF" }

// LookupPrefix returns at most limit of the records whose key starts with that of url, oldest first.
func (r *Reader) LookupPrefix(url string, limit int) ([]Entry, error) {
	key := KeyOf(url)
	entries, err := r.withoutLost(r.indexes.Entries("WHERE key >= ? AND key < ? LIMIT ?", key, KeyAfter(key), limit))
	return entries[:min(limit, len(entries))], err
}

// EntriesBetween yields the records whose key is at least from and less than to, by key and then by time.
// An error is the last thing yielded.
func (r *Reader) EntriesBetween(ctx context.Context, from, to string) iter.Seq2[Entry, error] {
	var sorted []iter.Seq2[*index.Row, error]
	for _, x := range r.indexes {
		sorted = append(sorted, x.Rows(ctx, "WHERE key >= ? AND key < ? ORDER BY key, time", from, to))
	}
	byKey := func(a, b *index.Row) int {
		return cmp.Or(cmp.Compare(KeyOf(a.URL), KeyOf(b.URL)), a.Time.Compare(b.Time))
	}
	return func(yield func(Entry, error) bool) {
		lost, err := r.lostRecords()
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for row, err := range index.Merge(sorted, byKey) {
			if err != nil {
				yield(Entry{}, err)
			} else if !lost.has(row.Entry) && !yield(row.Entry, nil) {
				return
			}
		}
	}
}

// EntriesAfter returns the records that a collection gained between two marks of [Reader.PagesAfter].
func (r *Reader) EntriesAfter(ctx context.Context, mark, next int64) (entries []Entry, err error) {
	for row, err := range r.indexes[len(r.indexes)-1].Rows(ctx, "WHERE rowid > ? AND rowid <= ?", mark, next) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, row.Entry)
	}
	return entries, nil
}

// PagesAt returns the pages whose Time is in the same millisecond as t.
func (r *Reader) PagesAt(t time.Time) (pages []*Page, err error) {
	records, err := r.indexes.Entries("WHERE "+index.SQLIsPage+" AND time = ?", t.UnixMilli())
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		if slices.ContainsFunc(pages, func(p *Page) bool { return p.ID == record.PageID }) {
			continue
		}
		p, err := r.Page(record.PageID)
		if p == nil {
			return nil, err
		}
		pages = append(pages, p)
	}
	return pages, nil
}

// RequestHeader returns the header of the request that e answered, or nil if the archive does not have it.
func (r *Reader) RequestHeader(e Entry) (http.Header, error) {
	x, err := r.indexes.IndexOf(e)
	if err != nil {
		return nil, err
	}
	fields, err := x.RequestHeader(e)
	if fields == nil {
		return nil, err
	}
	header := http.Header{}
	for _, field := range fields {
		header.Add(field.Name, field.Value)
	}
	return header, nil
}
