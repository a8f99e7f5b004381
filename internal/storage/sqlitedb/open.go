// Package sqlitedb opens a collection's SQLite database, which several parts of
// Copal share, each with tables and a schema version of its own.
package sqlitedb

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// File is the database's name within a collection.
const File = "copal.db"

const busyTimeout = "busy_timeout(30000)"

// Open opens the database in dir for writing, and creates it if need be.
//
// A commit survives a kill. The last ones before a power cut may be undone, but never in part.
func Open(dir string) (*sql.DB, error) {
	return open(dir, url.Values{
		"_pragma": {busyTimeout, "journal_mode(WAL)", "synchronous(NORMAL)", "wal_autocheckpoint(8000)"},
		// A transaction that begins by reading cannot wait for the write lock later.
		"_txlock": {"immediate"},
	})
}

// OpenReadOnly opens the database in dir, also while another process writes
// to it. If there is none, the error wraps fs.ErrNotExist.
func OpenReadOnly(dir string) (*sql.DB, error) {
	path := filepath.Join(dir, File)
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	options := url.Values{"mode": {"ro"}, "_pragma": {busyTimeout}}
	db, err := open(dir, options)
	if _, noLog := os.Stat(path + "-wal"); err != nil && noLog != nil {
		// On read-only storage SQLite cannot make its lock file, and there is no writer to lock out.
		options.Set("immutable", "1")
		return open(dir, options)
	}
	return db, err
}

func open(dir string, options url.Values) (*sql.DB, error) {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	db.SetMaxIdleConns(8) // a new connection parses the whole schema again
	if _, err := db.ExecContext(context.Background(), "SELECT 1 FROM sqlite_schema LIMIT 1"); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return db, nil
}
