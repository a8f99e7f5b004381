// Package database holds the schema of the server's database, and reads lists from it a page at a time.
package database

import (
	"crypto/rand"
	"database/sql"
	"strings"

	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

var schema = []string{`
CREATE TABLE tokens (id TEXT PRIMARY KEY, hash BLOB NOT NULL UNIQUE, name TEXT NOT NULL, role TEXT NOT NULL, created INTEGER NOT NULL);

CREATE TABLE jobs (
	seq  INTEGER PRIMARY KEY,
	id   TEXT NOT NULL UNIQUE,
	due  INTEGER,       -- when it next has work, in Unix milliseconds
	body TEXT NOT NULL  -- a Job, as JSON
);
CREATE INDEX jobs_due ON jobs (due) WHERE due IS NOT NULL;

-- The rest can be made again from the collections.
CREATE TABLE marks (job TEXT PRIMARY KEY, mark INTEGER NOT NULL, pages INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE pages (
	id INTEGER PRIMARY KEY, job TEXT NOT NULL, page_id TEXT NOT NULL, url TEXT NOT NULL,
	address TEXT NOT NULL, -- the URL without its scheme and www
	time INTEGER NOT NULL, title TEXT NOT NULL, outcome TEXT NOT NULL, reason TEXT NOT NULL, pictured INTEGER NOT NULL,
	UNIQUE (job, page_id));
CREATE INDEX pages_by_job ON pages (job);
CREATE INDEX pages_by_address ON pages (address);
CREATE INDEX pages_lacking ON pages (job) WHERE outcome IN ('partial', 'blocked', 'failed');
CREATE INDEX pages_lacking_anywhere ON pages (id) WHERE outcome IN ('partial', 'blocked', 'failed');
CREATE INDEX pages_pictured ON pages (job) WHERE pictured;
CREATE VIRTUAL TABLE words USING fts5 (job, body, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2');

CREATE TABLE reviews (page INTEGER PRIMARY KEY, job TEXT NOT NULL, badness INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX reviews_worst ON reviews (job, badness);
`, `
ALTER TABLE pages ADD COLUMN replaced INTEGER NOT NULL DEFAULT FALSE; -- by a later capture, so that it is no error any more
UPDATE pages SET replaced = TRUE WHERE outcome IN ('partial', 'blocked', 'failed') AND EXISTS (
	SELECT 1 FROM pages later
	WHERE later.address = pages.address AND later.job = pages.job AND later.url = pages.url AND later.time > pages.time
		AND (later.outcome IN ('complete', 'partial') OR pages.outcome != 'partial' AND later.outcome != 'skipped'));
`}

// Open opens the database in the server's directory, and creates its tables if they are missing.
func Open(dir string) (*sql.DB, error) {
	db, err := sqlitedb.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := sqlitedb.Migrate(db, "console", schema); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// NewID returns a random id for a job, a token or a QA run.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }
