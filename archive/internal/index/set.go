package index

import (
	"context"
	"slices"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/surt"
)

// A Set is several indexes that are read as one archive. An index of external files comes first.
type Set []*Index

// Entries returns what a clause selects in all indexes, oldest first.
func (s Set) Entries(clause string, args ...any) ([]Entry, error) {
	var entries []Entry
	for _, x := range s {
		for found, err := range x.Rows(context.Background(), clause, args...) {
			if err != nil {
				return nil, err
			}
			entries = append(entries, found.Entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return entries, nil
}

// IndexOf returns the index whose files hold e.
func (s Set) IndexOf(e Entry) (*Index, error) {
	if _, isExternal := s[0].Segments[e.File]; isExternal {
		return s[0], nil
	}
	x, err := holderOf(e, s[1:], s[0])
	if err == nil {
		return x, nil
	}
	if held, _ := x.Locator.Holds(e); held { // then the other store's failure does not matter
		return x, nil
	}
	return nil, err
}

// holderOf returns the first index whose files hold e, or else fallback. A store's failure counts only if none does.
func holderOf(e Entry, indexes []*Index, fallback *Index) (*Index, error) {
	var failure error
	for _, x := range indexes {
		held, err := x.Locator.Holds(e)
		if held {
			return x, nil
		}
		if err != nil {
			failure = err
		}
	}
	return fallback, failure
}

func KeyOf(url string) string { return surt.Key(warc.CleanURL(url)) }

// Size returns the bytes of the files, as far as they are indexed.
func (s Set) Size(ctx context.Context) (total int64, err error) {
	for _, x := range s {
		var size int64
		if err := x.DB.QueryRowContext(ctx, "SELECT coalesce(sum(indexed), 0) FROM archive_files").Scan(&size); err != nil {
			return 0, err
		}
		total += size
	}
	return total, nil
}

// BytesSaved returns about how many more bytes the files would take if their revisits were responses.
func (s Set) BytesSaved(ctx context.Context) (saved int64, err error) {
	const query = "SELECT digest, coding, count(*), sum(length) FROM archive_records WHERE type = 'revisit' GROUP BY 1, 2"
	for _, x := range s {
		var key DedupKey
		var revisits, bytes int64
		err := EachResult(ctx, x.DB, query, []any{&key.Digest, &key.Coding, &revisits, &bytes}, func() error {
			original, err := x.Find(key)
			if original != nil {
				saved += max(0, revisits*original.Length-bytes)
			}
			return err
		})
		if err != nil {
			return saved, err
		}
	}
	return saved, nil
}
