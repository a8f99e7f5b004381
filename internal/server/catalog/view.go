package catalog

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
)

const nearest = 24 // captures before a page's time, and as many after it

// A pageView is the lookup.Archive for one page.
type pageView struct {
	*Catalog
	job  string // if the page is one that Copal has captured
	time time.Time
}

func (v *pageView) Lookup(url string) ([]archive.Entry, error) {
	const near = "WHERE key = ?1 AND time <= ?2 AND job != ?3 ORDER BY time DESC LIMIT ?4"
	const later = "WHERE key = ?1 AND time > ?2 AND job != ?3 ORDER BY time LIMIT ?4"
	own := func(r *collection) ([]archive.Entry, error) { return r.Lookup(url) }
	return v.merged(own, []string{near, later}, archive.KeyOf(url), v.time.UnixMilli(), v.job, nearest)
}

func (v *pageView) LookupPath(url string, limit int) ([]archive.Entry, error) {
	key, _, _ := strings.Cut(archive.KeyOf(url), "?")
	const bare = "WHERE key = ?1 AND job != ?2 LIMIT ?3"
	const withQuery = "WHERE key >= ?1 || '?' AND key < ?1 || '@' AND job != ?2 LIMIT ?3"
	own := func(r *collection) ([]archive.Entry, error) { return r.LookupPath(url, limit) }
	return v.merged(own, []string{bare, withQuery}, key, v.job, limit)
}

func (v *pageView) LookupPrefix(url string, limit int) ([]archive.Entry, error) {
	key := archive.KeyOf(url)
	own := func(r *collection) ([]archive.Entry, error) { return r.LookupPrefix(url, limit) }
	return v.merged(own, []string{"WHERE key >= ? AND key < ? AND job != ? LIMIT ?"}, key, archive.KeyAfter(key), v.job, limit)
}

// merged returns what own finds in the page's collection and what the clauses select, oldest first.
func (v *pageView) merged(own func(*collection) ([]archive.Entry, error), clauses []string, args ...any) (all []archive.Entry, err error) {
	if v.job != "" {
		err = v.collections.use(v.job, func(open *collection) error {
			all, err = own(open)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	for i := range all {
		all[i].File = v.job + "/" + all[i].File
	}
	for _, clause := range clauses {
		others, err := v.query(context.Background(), clause, args...)
		if err != nil {
			return nil, err
		}
		all = append(all, others...)
	}
	slices.SortStableFunc(all, func(a, b archive.Entry) int { return a.Time.Compare(b.Time) })
	return slices.DeleteFunc(all, v.isWithheld), nil
}

func (v *pageView) Open(e archive.Entry) (block io.ReadCloser, err error) {
	job, e := inCollection(e)
	err = v.collections.use(job, func(open *collection) error {
		block, err = open.Open(e)
		return err
	})
	return block, err
}

func (v *pageView) RequestHeader(e archive.Entry) (header http.Header, err error) {
	job, e := inCollection(e)
	err = v.collections.use(job, func(open *collection) error {
		header, err = open.RequestHeader(e)
		return err
	})
	return header, err
}

func (v *pageView) Page(id string) (*archive.Page, error) {
	record, err := v.recordOfPage(id)
	if record == nil {
		return nil, err
	}
	return v.readPage(*record)
}
