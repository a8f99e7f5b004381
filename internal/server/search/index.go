// Package search lists and searches the pages of the server's collections. Its tables can be rebuilt from the collections.
package search

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/catalog"
	"github.com/copal-archive/copal/internal/server/database"
)

const (
	maxTextBytes = 256 << 10 // of one page, to be searched
	batchPages   = 200       // in one transaction, since their texts are in memory and other writers wait
)

// An Index is the search index of all collections. It is safe for concurrent use.
type Index struct {
	db       *sql.DB
	dir      string
	withheld *access.Withheld
	onChange func(collection string)
	updating sync.Mutex
}

// NewIndex returns the index of the collections under dir. It calls onChange when a collection has new pages.
func NewIndex(db *sql.DB, dir string, withheld *access.Withheld, onChange func(collection string)) *Index {
	return &Index{db: db, dir: dir, withheld: withheld, onChange: onChange}
}

// CollectionDir returns where a collection's files are.
func (x *Index) CollectionDir(id string) string { return filepath.Join(x.dir, id) }

// Position returns how far a collection has been indexed. It grows with each page record.
func (x *Index) Position(ctx context.Context, id string) (position int64, err error) {
	err = x.db.QueryRowContext(ctx, "SELECT coalesce(max(mark), 0) FROM marks WHERE job = ?", id).Scan(&position)
	return position, err
}

// Update adds the pages that a collection has gained since the last time, and puts its new records in the catalog.
func (x *Index) Update(ctx context.Context, id string) error {
	if !archive.IsCollection(x.CollectionDir(id)) {
		return nil
	}
	collection, err := archive.Read(x.CollectionDir(id))
	if err != nil {
		return err
	}
	defer collection.Close()
	for more := true; more; {
		if more, err = x.addNextPages(ctx, id, collection); err != nil {
			return err
		}
	}
	size, err := collection.Size(ctx)
	if err != nil {
		return err
	}
	_, err = x.db.ExecContext(ctx, "UPDATE marks SET behind = FALSE, bytes = ?2 WHERE job = ?1 AND (behind OR bytes != ?2)", id, size)
	return err
}

func (x *Index) addNextPages(ctx context.Context, id string, collection *archive.Reader) (more bool, err error) {
	x.updating.Lock()
	defer x.updating.Unlock()
	position, err := x.Position(ctx, id)
	if err != nil {
		return false, err
	}
	pages, next, err := collection.PagesAfter(ctx, position)
	if err != nil || next == position {
		return false, err
	}
	records, err := collection.EntriesAfter(ctx, position, next)
	if err != nil {
		return false, err
	}
	if err := catalog.Add(ctx, x.db, id, records); err != nil {
		return false, err
	}
	if pages, err = x.withReplaced(ctx, id, collection, pages); err != nil {
		return false, err
	}
	textOf := func(p *archive.Page) ([]byte, error) { return readAllText(collection, p) }
	for batch := range slices.Chunk(pages, batchPages) {
		if err := x.addPages(ctx, id, batch, textOf); err != nil {
			return false, err
		}
	}
	const moveMark = "INSERT INTO marks (job, mark, pages) VALUES (?1, ?2, 0) ON CONFLICT DO UPDATE SET mark = ?2, behind = TRUE"
	if _, err := x.db.ExecContext(ctx, moveMark, id, next); err != nil {
		return false, err
	}
	x.onChange(id)
	return true, nil
}

// withReplaced adds the earlier captures that these pages have replaced, so that they are indexed again.
func (x *Index) withReplaced(ctx context.Context, job string, collection *archive.Reader, pages []*archive.Page) ([]*archive.Page, error) {
	const query = selectPages + `pages p INDEXED BY pages_by_address
		WHERE address = ? AND job = ? AND outcome IN ('partial', 'blocked', 'failed') AND NOT replaced AND page_id != ?`
	for _, p := range pages {
		earlier, err := database.Query(ctx, x.db, database.Paging{Limit: database.MaxLimit}, scanPage, query, addressOf(p.URL), job, p.ID)
		if err != nil {
			return nil, err
		}
		for _, listed := range earlier.Items {
			record, err := collection.Page(listed.RecordID)
			if errors.Is(err, archive.ErrStore) {
				return nil, err
			}
			if record != nil && record.Replaced {
				pages = append(pages, record)
			}
		}
	}
	return pages, nil
}

func (x *Index) addPages(ctx context.Context, job string, pages []*archive.Page, textOf func(*archive.Page) ([]byte, error)) error {
	texts := make([]string, len(pages))
	for i, p := range pages {
		text, err := textOf(p)
		if err != nil {
			return err
		}
		texts[i] = splitUnspacedScripts(p.Title + "\n" + searchableURL(p.URL) + "\n" + searchableURL(p.FinalURL) + "\n" + string(text))
	}
	tx, err := x.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var lastID, added, held int64
	if err := tx.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM pages").Scan(&lastID); err != nil {
		return err
	}
	for i, p := range pages {
		id, gain, err := putPage(ctx, tx, job, p)
		if err != nil {
			return err
		}
		held += gain
		if _, err := tx.ExecContext(ctx, "REPLACE INTO words (rowid, job, body) VALUES (?, ?, ?)", id, job, texts[i]); err != nil {
			return err
		}
		added = max(added, id-lastID)
	}
	const countPages = `INSERT INTO marks (job, mark, pages, held) VALUES (?1, 0, ?2, ?3)
		ON CONFLICT DO UPDATE SET pages = pages + ?2, held = held + ?3`
	if _, err := tx.ExecContext(ctx, countPages, job, added, held); err != nil {
		return err
	}
	return tx.Commit()
}

// putPage adds or updates a page's row. The gain is in the addresses of which the job holds a page.
func putPage(ctx context.Context, tx *sql.Tx, job string, p *archive.Page) (id, gain int64, err error) {
	var byOthers, byItself bool
	err = tx.QueryRowContext(ctx, `
		SELECT coalesce(max(page_id != ?4), FALSE), coalesce(max(page_id = ?4), FALSE) FROM pages INDEXED BY pages_by_address
		WHERE address = ?1 AND job = ?2 AND url = ?3 AND outcome IN ('complete', 'partial')`,
		addressOf(p.URL), job, p.URL, p.ID).Scan(&byOthers, &byItself)
	switch {
	case err != nil:
		return 0, 0, err
	case byOthers, byItself == p.Outcome.HasPage():
	case byItself:
		gain = -1
	default:
		gain = 1
	}
	err = tx.QueryRowContext(ctx, `
		INSERT INTO pages VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14) ON CONFLICT DO UPDATE
		SET time = ?5, title = ?6, outcome = ?7, reason = ?8, pictured = ?9, replaced = ?10, key = ?11, final_key = ?12,
			status = ?13, unchanged = ?14 RETURNING id`,
		job, p.ID, p.URL, addressOf(p.URL), p.Time.UnixMilli(), p.Title, p.Outcome, p.Reason, p.Route == "browser", p.Replaced,
		access.KeyOf(p.URL), finalKeyOf(p), p.Status, p.Unchanged).Scan(&id)
	return id, gain, err
}

func finalKeyOf(p *archive.Page) string {
	if p.FinalURL == "" {
		return ""
	}
	return access.KeyOf(p.FinalURL)
}

// readAllText adds what exploring has brought to light.
func readAllText(collection *archive.Reader, p *archive.Page) ([]byte, error) {
	text, err := readText(collection, p, "text")
	if err != nil || p.Route != "browser" {
		return text, err
	}
	more, err := readText(collection, p, "moreText")
	return slices.Concat(text, []byte("\n"), more), err
}

// readText returns the start of a page's text. A damaged text is left out, so that the page and later ones are still listed.
func readText(collection *archive.Reader, p *archive.Page, name string) ([]byte, error) {
	text, err := report.ReadRendition(collection, p, name, maxTextBytes)
	if errors.Is(err, report.ErrDamagedRendition) {
		return nil, nil
	}
	return text, err
}
