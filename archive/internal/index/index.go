// Package index finds and opens records. It keeps their places in SQLite, and knows where a collection's files are.
package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/internal/net/surt"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

const schemaName = "archive"

var schema = []string{`
	CREATE TABLE archive_files (name TEXT PRIMARY KEY, indexed INTEGER NOT NULL) WITHOUT ROWID;
	CREATE TABLE archive_records (
		key TEXT NOT NULL, url TEXT NOT NULL, time INTEGER NOT NULL, type TEXT NOT NULL,
		method TEXT NOT NULL, request_query TEXT NOT NULL, status INTEGER NOT NULL, mime TEXT NOT NULL,
		digest TEXT NOT NULL, truncated TEXT NOT NULL, page_id TEXT NOT NULL,
		file TEXT NOT NULL, offset INTEGER NOT NULL, length INTEGER NOT NULL,
		id TEXT NOT NULL, coding TEXT NOT NULL, traits INTEGER NOT NULL);
	CREATE INDEX archive_by_key ON archive_records (key, time);
	CREATE INDEX archive_originals ON archive_records (digest, coding) WHERE ` + SQLIsOriginal + `;
	CREATE INDEX archive_pages ON archive_records (page_id) WHERE ` + SQLIsPage + `;
	CREATE INDEX archive_pages_by_time ON archive_records (time) WHERE ` + SQLIsPage + `;
`}

const selectRows = `SELECT url, time, type, method, request_query, status, mime, digest, truncated, page_id,
	file, offset, length, id, coding, traits FROM archive_records AS r `

// A Segment says where an external WARC file starts. It may lie within a WACZ.
type Segment struct {
	Path  string
	Start int64
}

// An Index finds the records of a collection, or of external files.
type Index struct {
	Locator        *FileLocator
	Sources        []*Index // of the collections that its revisits may refer to
	MissingSources []string
	Segments       map[string]Segment // by name; nil unless the index is of external files
	DB             *sql.DB

	// Prepared, since they run for every response.
	insertRow, selectOriginal *sql.Stmt

	findings atomic.Pointer[findings] // of the last audit
	verifies atomic.Bool
	intact   *lru.Cache[recordPlace, bool]
}

// Open opens, for writing, the index that is kept in databaseDir.
func Open(dir, databaseDir string) (*Index, error) {
	db, err := sqlitedb.Open(databaseDir)
	if err != nil {
		return nil, err
	}
	if err := sqlitedb.Migrate(db, schemaName, schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return withSources(newIndex(dir, db))
}

func withSources(x *Index, err error) (*Index, error) {
	if x != nil {
		x.Sources, x.MissingSources = x.Locator.OpenSources()
	}
	return x, err
}

// OpenReadOnly opens a collection's index for reading. It returns nil if there is none of this release's schema.
func OpenReadOnly(dir string) (*Index, error) { return withSources(readOwnIndex(dir)) }

func readOwnIndex(dir string) (*Index, error) {
	db, err := sqlitedb.OpenReadOnly(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if version, err := sqlitedb.Version(db, schemaName, len(schema)); err != nil || version < len(schema) {
		return nil, errors.Join(err, db.Close())
	}
	x, err := newIndex(dir, db)
	if err != nil {
		return nil, err
	}
	if _, err := x.Audit(context.Background(), SizesOnly); err != nil {
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

func newIndex(dir string, db *sql.DB) (_ *Index, err error) {
	const verifiedRecords = 50_000
	x := &Index{DB: db}
	x.intact, _ = lru.New[recordPlace, bool](verifiedRecords) // fails only for a size below 1
	ctx := context.Background()
	if x.Locator, err = OpenLocator(dir); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	x.insertRow, err = db.PrepareContext(ctx, "INSERT INTO archive_records VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)")
	if err == nil {
		x.selectOriginal, err = db.PrepareContext(ctx, selectRows+"WHERE "+SQLIsOriginal+" AND digest = ? AND coding = ? ORDER BY rowid DESC")
	}
	if err != nil {
		return nil, errors.Join(WrapError(err), db.Close())
	}
	return x, nil
}

func (x *Index) Close() error {
	err := x.DB.Close()
	for _, source := range x.Sources {
		err = errors.Join(err, source.Close())
	}
	return err
}

func WrapError(err error) error {
	if err != nil {
		return fmt.Errorf("using the index in %s: %w", sqlitedb.File, err)
	}
	return nil
}

func InTransaction(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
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

// Add stores rows, and moves each file's watermark to the end of its last row or, if given, to reached.
func (x *Index) Add(ctx context.Context, rows []Row, reached map[string]int64) error {
	return WrapError(InTransaction(ctx, x.DB, func(tx *sql.Tx) error {
		insert := x.Inserter(ctx, tx)
		marks := map[string]int64{}
		for _, r := range rows {
			if err := r.Insert(insert); err != nil {
				return err
			}
			marks[r.File] = r.Offset + r.Length + r.Trailing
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

// Insert takes no context: one that can end costs the driver a goroutine per statement, and the transaction has it.
func (r *Row) Insert(insertRow *sql.Stmt) error {
	_, err := insertRow.ExecContext(context.Background(), surt.Key(r.URL), r.URL, r.Time.UnixMilli(), r.Type, r.Method, r.RequestQuery,
		r.Status, r.MIME, r.Digest, r.Truncated, r.PageID, r.File, r.Offset, r.Length, r.ID, r.Coding, r.Flags)
	return err
}

// Forget drops what is known of a file.
func (x *Index) Forget(ctx context.Context, file string) error {
	return WrapError(InTransaction(ctx, x.DB, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM archive_records WHERE file = ?", file)
		if err == nil {
			_, err = tx.ExecContext(ctx, "DELETE FROM archive_files WHERE name = ?", file)
		}
		return err
	}))
}

// HasFile reports whether any of a file has been indexed.
func (x *Index) HasFile(ctx context.Context, name string) (known bool, err error) {
	err = x.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM archive_files WHERE name = ?)", name).Scan(&known)
	return known, WrapError(err)
}

// Watermarks returns how far each file has been indexed.
func (x *Index) Watermarks(ctx context.Context) (map[string]int64, error) {
	marks := map[string]int64{}
	var name string
	var mark int64
	err := EachResult(ctx, x.DB, "SELECT name, indexed FROM archive_files", []any{&name, &mark}, func() error {
		marks[name] = mark
		return nil
	})
	return marks, WrapError(err)
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// EachResult scans each result of a query into columns, and then calls do.
func EachResult(ctx context.Context, db querier, query string, columns []any, do func() error) error {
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

// Rows yields the rows that a clause selects. An error is the last thing yielded.
func (x *Index) Rows(ctx context.Context, clause string, args ...any) iter.Seq2[*Row, error] {
	return scanRows(func() (*sql.Rows, error) { return x.DB.QueryContext(ctx, selectRows+clause, args...) })
}

func scanStatement(query *sql.Stmt, args ...any) iter.Seq2[*Row, error] {
	return scanRows(func() (*sql.Rows, error) { return query.QueryContext(context.Background(), args...) })
}

func scanRows(query func() (*sql.Rows, error)) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		results, err := query()
		if err != nil {
			yield(nil, WrapError(err))
			return
		}
		defer func() { _ = results.Close() }()
		for err == nil && results.Next() {
			var r Row
			var millis int64
			err = results.Scan(&r.URL, &millis, &r.Type, &r.Method, &r.RequestQuery, &r.Status, &r.MIME, &r.Digest,
				&r.Truncated, &r.PageID, &r.File, &r.Offset, &r.Length, &r.ID, &r.Coding, &r.Flags)
			r.Time = time.UnixMilli(millis).UTC()
			r.NotModified = r.Has(IsNotModified | IsConfirmed)
			if err == nil && !yield(&r, nil) {
				return
			}
		}
		if err = errors.Join(err, results.Err()); err != nil {
			yield(nil, WrapError(err))
		}
	}
}

// First returns the first row that a clause selects, or nil.
func (x *Index) First(ctx context.Context, clause string, args ...any) (*Row, error) {
	for r, err := range x.Rows(ctx, clause+" LIMIT 1", args...) {
		return r, err
	}
	return nil, nil
}

// Inserter returns the statement for [Row.Insert] within tx.
func (x *Index) Inserter(ctx context.Context, tx *sql.Tx) *sql.Stmt {
	return tx.StmtContext(ctx, x.insertRow)
}
