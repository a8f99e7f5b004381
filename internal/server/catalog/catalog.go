// Package catalog is the index of the records in all of the server's collections, from which readers are served.
// It leaves out what is withheld. Its table can be rebuilt from the collections.
package catalog

import (
	"context"
	"database/sql"
	"iter"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/replay/lookup"
	"github.com/copal-archive/copal/internal/server/access"
)

const (
	pagePrefix = "urn:pageinfo:"
	batchRows  = 500 // that are read at a time, so that a slow reader holds no connection

	selectEntries = `SELECT url, time, type, method, request_query, status, mime, digest, truncated, page_id, not_modified,
		job || '/' || file, offset, length FROM records `
)

// A Catalog is a wayback.Archive. The File of its entries starts with their collection's id. It is safe for concurrent use.
type Catalog struct {
	db          *sql.DB
	withheld    *access.Withheld
	collections *openCollections
}

// New returns the catalog of the collections under dir. The caller must Close it.
func New(db *sql.DB, dir string, withheld *access.Withheld) *Catalog {
	return &Catalog{db: db, withheld: withheld, collections: newOpenCollections(dir)}
}

func (c *Catalog) Close() { c.collections.closeAll() }

// Forget closes a collection that is to be deleted.
func (c *Catalog) Forget(job string) { c.collections.forget(job) }

// Add lists a collection's records. One that is listed already stays as it is.
func Add(ctx context.Context, db *sql.DB, job string, entries []archive.Entry) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	insert, err := tx.PrepareContext(ctx, "INSERT OR IGNORE INTO records VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, e := range entries {
		isPage := strings.HasPrefix(e.URL, pagePrefix)
		if strings.HasPrefix(e.URL, "urn:") && !isPage {
			continue
		}
		_, err := insert.ExecContext(context.WithoutCancel(ctx), archive.KeyOf(e.URL), e.Time.UnixMilli(), job, e.File, e.Offset, e.Length,
			e.URL, e.Type, e.Method, e.RequestQuery, e.Status, e.MIME, e.Digest, e.Truncated, e.PageID, e.NotModified, isPage)
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}

// query returns the entries that a clause selects, the withheld among them.
func (c *Catalog) query(ctx context.Context, clause string, args ...any) (entries []archive.Entry, err error) {
	rows, err := c.db.QueryContext(ctx, selectEntries+clause, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var e archive.Entry
		var millis int64
		err := rows.Scan(&e.URL, &millis, &e.Type, &e.Method, &e.RequestQuery, &e.Status, &e.MIME, &e.Digest, &e.Truncated, &e.PageID,
			&e.NotModified, &e.File, &e.Offset, &e.Length)
		if err != nil {
			return nil, err
		}
		e.Time = time.UnixMilli(millis).UTC()
		entries = append(entries, e)
	}
	return entries, rows.Err()
}

func (c *Catalog) isWithheld(e archive.Entry) bool {
	job, _ := inCollection(e)
	return c.withheld.CoversJob(job) || c.withheld.Covers(strings.TrimPrefix(e.URL, pagePrefix))
}

// EntriesBetween yields the records whose key is at least from and less than to, by key and then by time.
func (c *Catalog) EntriesBetween(ctx context.Context, from, to string) iter.Seq2[archive.Entry, error] {
	const next = "WHERE (key, time, job, file, offset) > (?, ?, ?, ?, ?) AND key < ? ORDER BY key, time, job, file, offset LIMIT ?"
	return func(yield func(archive.Entry, error) bool) {
		after := []any{from, int64(-1 << 62), "", "", 0}
		for {
			entries, err := c.query(ctx, next, append(after, to, batchRows)...)
			if err != nil {
				yield(archive.Entry{}, err)
			}
			for _, e := range entries {
				if !c.isWithheld(e) && !yield(e, nil) {
					return
				}
			}
			if len(entries) < batchRows {
				return
			}
			job, last := inCollection(entries[len(entries)-1])
			after = []any{archive.KeyOf(last.URL), last.Time.UnixMilli(), job, last.File, last.Offset}
		}
	}
}

// inCollection returns an entry as its collection has it.
func inCollection(e archive.Entry) (job string, own archive.Entry) {
	job, e.File, _ = strings.Cut(e.File, "/")
	return job, e
}

// PagesAt returns the pages of this very millisecond.
func (c *Catalog) PagesAt(t time.Time) (pages []*archive.Page, err error) {
	const atTime = "INDEXED BY records_of_pages_by_time WHERE is_page AND time = ? GROUP BY page_id"
	records, err := c.query(context.Background(), atTime, t.UnixMilli())
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		page, err := c.readPage(record)
		if err != nil {
			return nil, err
		}
		if page != nil {
			pages = append(pages, page)
		}
	}
	return pages, nil
}

func (c *Catalog) readPage(record archive.Entry) (page *archive.Page, err error) {
	if c.isWithheld(record) {
		return nil, nil
	}
	job, _ := inCollection(record)
	err = c.collections.use(job, func(open *collection) error {
		page, err = open.Page(record.PageID)
		return err
	})
	return page, err
}

func (c *Catalog) recordOfPage(id string) (*archive.Entry, error) {
	records, err := c.query(context.Background(), "INDEXED BY records_of_pages WHERE is_page AND page_id = ? LIMIT 1", id)
	if len(records) == 0 {
		return nil, err
	}
	return &records[0], nil
}

// Replay begins a replay of page. Its own collection is asked as QA asks it, and the others for their captures nearest in time.
func (c *Catalog) Replay(page *archive.Page) *lookup.PageReplay {
	view := &pageView{Catalog: c, time: page.Time}
	replay := lookup.New(view, page)
	record, _ := c.recordOfPage(page.ID) // a lookup will meet the same error
	if record == nil {
		return replay
	}
	view.job, _ = inCollection(*record)
	_ = c.collections.use(view.job, func(open *collection) error { // likewise
		replay.Canon = open.canon
		return nil
	})
	return replay
}
