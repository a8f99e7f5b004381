package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"time"

	"github.com/copal-archive/copal/internal/net/surt"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

const ledgerPart = "archive"

var schema = []string{`
	CREATE TABLE archive_files (name TEXT PRIMARY KEY, indexed INTEGER NOT NULL) WITHOUT ROWID;
	CREATE TABLE archive_records (
		key TEXT NOT NULL, url TEXT NOT NULL, time INTEGER NOT NULL, type TEXT NOT NULL,
		method TEXT NOT NULL, request_query TEXT NOT NULL, status INTEGER NOT NULL, mime TEXT NOT NULL,
		digest TEXT NOT NULL, truncated TEXT NOT NULL, page_id TEXT NOT NULL,
		file TEXT NOT NULL, offset INTEGER NOT NULL, length INTEGER NOT NULL,
		id TEXT NOT NULL, coding TEXT NOT NULL, traits INTEGER NOT NULL);
	CREATE INDEX archive_by_key ON archive_records (key, time);
	CREATE INDEX archive_originals ON archive_records (digest, coding) WHERE ` + index__SQLIsOriginal + `;
	CREATE INDEX archive_pages ON archive_records (page_id) WHERE ` + index__SQLIsPage + `;
	CREATE INDEX archive_pages_by_time ON archive_records (time) WHERE ` + index__SQLIsPage + `;
`}

const selectRows = `SELECT url, time, type, method, request_query, status, mime, digest, truncated, page_id,
	file, offset, length, id, coding, traits FROM archive_records AS r `

// A segment says where an external WARC file starts. It may lie within a WACZ.
type segment struct {
	path  string
	start int64
}

// An index finds the records of a collection, or of external files.
type index struct {
	shelf          *shelf
	sources        []*index // of the collections that its revisits may rest on
	missingSources []string
	segments       map[string]segment // by name; nil unless the index is of external files
	db             *sql.DB

	// Prepared, since they run for every response.
	insertRow, selectOriginal *sql.Stmt
}

// openIndex opens, for writing, the index that is kept in ledgerDir.
func openIndex(dir, ledgerDir string) (*index, error) {
	db, err := sqlitedb.Open(ledgerDir)
	if err != nil {
		return nil, err
	}
	if err := sqlitedb.Migrate(db, ledgerPart, schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return withSources(newIndex(dir, db))
}

func withSources(x *index, err error) (*index, error) {
	if x != nil {
		x.sources, x.missingSources = x.shelf.openSources()
	}
	return x, err
}

// readIndex opens a collection's index for reading. It returns nil if there is none of this release's schema.
func readIndex(dir string) (*index, error) { return withSources(readOwnIndex(dir)) }

func readOwnIndex(dir string) (*index, error) {
	db, err := sqlitedb.OpenReadOnly(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if version, err := sqlitedb.Version(db, ledgerPart, len(schema)); err != nil || version < len(schema) {
		return nil, errors.Join(err, db.Close())
	}
	return newIndex(dir, db)
}

func newIndex(dir string, db *sql.DB) (_ *index, err error) {
	x := &index{db: db}
	ctx := context.Background()
	if x.shelf, err = openShelf(dir); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	x.insertRow, err = db.PrepareContext(ctx, "INSERT INTO archive_records VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)")
	if err == nil {
		x.selectOriginal, err = db.PrepareContext(ctx, selectRows+"WHERE "+index__SQLIsOriginal+" AND digest = ? AND coding = ? ORDER BY rowid DESC")
	}
	if err != nil {
		return nil, errors.Join(indexError(err), db.Close())
	}
	return x, nil
}

func (x *index) close() error {
	err := x.db.Close()
	for _, source := range x.sources {
		err = errors.Join(err, source.close())
	}
	return err
}

func indexError(err error) error {
	if err != nil {
		return fmt.Errorf("using the index in %s: %w", sqlitedb.File, err)
	}
	return nil
}

func inTransaction(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// add stores rows, and moves each file's watermark to the end of its last row or, if given, to reached.
func (x *index) add(ctx context.Context, rows []row, reached map[string]int64) error {
	return indexError(inTransaction(ctx, x.db, func(tx *sql.Tx) error {
		insert := x.inserter(ctx, tx)
		marks := map[string]int64{}
		for _, r := range rows {
			if err := r.insert(insert); err != nil {
				return err
			}
			marks[r.File] = r.Offset + r.Length
		}
		maps.Copy(marks, reached)
		for file, mark := range marks {
			if _, err := tx.ExecContext(ctx, "REPLACE INTO archive_files VALUES (?, ?)", file, mark); err != nil {
				return err
			}
		}
		return nil
	}))
}

// insert takes no context: one that can end costs the driver a goroutine per statement, and the transaction has it.
func (r *row) insert(insertRow *sql.Stmt) error {
	_, err := insertRow.ExecContext(context.Background(), surt.Key(r.URL), r.URL, r.Time.UnixMilli(), r.Type, r.Method, r.RequestQuery,
		r.Status, r.MIME, r.Digest, r.Truncated, r.PageID, r.File, r.Offset, r.Length, r.id, r.coding, r.traits)
	return err
}

// forget drops what is known of a file or, if it is "", of all.
func (x *index) forget(ctx context.Context, file string) error {
	return indexError(inTransaction(ctx, x.db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM archive_records WHERE ? IN ('', file)", file)
		if err == nil {
			_, err = tx.ExecContext(ctx, "DELETE FROM archive_files WHERE ? IN ('', name)", file)
		}
		return err
	}))
}

// watermarks returns how far each file has been indexed.
func (x *index) watermarks(ctx context.Context) (map[string]int64, error) {
	marks := map[string]int64{}
	var name string
	var mark int64
	err := eachResult(ctx, x.db, "SELECT name, indexed FROM archive_files", []any{&name, &mark}, func() error {
		marks[name] = mark
		return nil
	})
	return marks, indexError(err)
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// eachResult scans each result of a query into columns, and then calls do.
func eachResult(ctx context.Context, db querier, query string, columns []any, do func() error) error {
	results, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = results.Close() }()
	for results.Next() {
		if err := results.Scan(columns...); err != nil {
			return err
		}
		if err := do(); err != nil {
			return err
		}
	}
	return results.Err()
}

// rows yields the rows that a clause selects. An error is the last thing yielded.
func (x *index) rows(ctx context.Context, clause string, args ...any) iter.Seq2[*row, error] {
	return scanRows(func() (*sql.Rows, error) { return x.db.QueryContext(ctx, selectRows+clause, args...) })
}

func scanStatement(query *sql.Stmt, args ...any) iter.Seq2[*row, error] {
	return scanRows(func() (*sql.Rows, error) { return query.QueryContext(context.Background(), args...) })
}

func scanRows(query func() (*sql.Rows, error)) iter.Seq2[*row, error] {
	return func(yield func(*row, error) bool) {
		results, err := query()
		if err != nil {
			yield(nil, indexError(err))
			return
		}
		defer func() { _ = results.Close() }()
		for err == nil && results.Next() {
			var r row
			var millis int64
			err = results.Scan(&r.URL, &millis, &r.Type, &r.Method, &r.RequestQuery, &r.Status, &r.MIME, &r.Digest,
				&r.Truncated, &r.PageID, &r.File, &r.Offset, &r.Length, &r.id, &r.coding, &r.traits)
			r.Time = time.UnixMilli(millis).UTC()
			r.NotModified = r.has(isConfirmation)
			if err == nil && !yield(&r, nil) {
				return
			}
		}
		if err = errors.Join(err, results.Err()); err != nil {
			yield(nil, indexError(err))
		}
	}
}

// first returns the first row that a clause selects, or nil.
func (x *index) first(ctx context.Context, clause string, args ...any) (*row, error) {
	for r, err := range x.rows(ctx, clause+" LIMIT 1", args...) {
		return r, err
	}
	return nil, nil
}

// inserter returns the statement for [Row.Insert] within tx.
func (x *index) inserter(ctx context.Context, tx *sql.Tx) *sql.Stmt {
	return tx.StmtContext(ctx, x.insertRow)
}
