// Package database holds the schema of the server's database, and reads lists from it a page at a time.
package database

import (
	"crypto/rand"
	"database/sql"
	"regexp"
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
`, `
CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE logouts (token TEXT, login TEXT, time INTEGER NOT NULL, PRIMARY KEY (token, login)) WITHOUT ROWID;
CREATE TABLE withheld (
	seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, from_key TEXT NOT NULL, to_key TEXT NOT NULL,
	until INTEGER NOT NULL, -- in Unix seconds; 0 once it is lifted
	body TEXT NOT NULL      -- a Rule, as JSON
);

-- The rest can be made again from the collections, and is after this step.
CREATE TABLE records (
	key TEXT, time INTEGER, job TEXT, file TEXT, offset INTEGER, length INTEGER NOT NULL,
	url TEXT NOT NULL, type TEXT NOT NULL, method TEXT NOT NULL, request_query TEXT NOT NULL, status INTEGER NOT NULL, mime TEXT NOT NULL,
	digest TEXT NOT NULL, truncated TEXT NOT NULL, page_id TEXT NOT NULL, not_modified INTEGER NOT NULL, is_page INTEGER NOT NULL,
	PRIMARY KEY (key, time, job, file, offset)) WITHOUT ROWID;
CREATE INDEX records_of_pages ON records (page_id) WHERE is_page;
CREATE INDEX records_of_pages_by_time ON records (time) WHERE is_page;
ALTER TABLE pages ADD COLUMN key TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN final_key TEXT NOT NULL DEFAULT ''; -- of where it led, if elsewhere
ALTER TABLE marks ADD COLUMN behind INTEGER NOT NULL DEFAULT TRUE; -- its collection may have more
UPDATE marks SET mark = 0;
`, `
CREATE TABLE collections (
	seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, description TEXT NOT NULL, created TEXT NOT NULL);
ALTER TABLE jobs ADD COLUMN collection AS (body ->> 'collection');
ALTER TABLE jobs ADD COLUMN rejected AS (body ->> 'decision' IS 'rejected');
CREATE INDEX jobs_by_collection ON jobs (collection) WHERE collection IS NOT NULL;
CREATE INDEX jobs_rejected ON jobs (id) WHERE rejected;

CREATE TABLE harvests (job TEXT, number INTEGER, body TEXT NOT NULL, PRIMARY KEY (job, number)) WITHOUT ROWID;
CREATE TABLE harvest_pages (
	job TEXT, harvest INTEGER, change TEXT, page INTEGER,
	earlier INTEGER NOT NULL, -- the page that it was compared with, or 0
	PRIMARY KEY (job, harvest, change, page)) WITHOUT ROWID;

-- The rest can be made again from the collections.
ALTER TABLE pages ADD COLUMN status INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pages ADD COLUMN unchanged INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE marks ADD COLUMN held INTEGER NOT NULL DEFAULT 0; -- addresses that have a page; the column pages counts all captures
ALTER TABLE marks ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;
UPDATE marks SET behind = TRUE,
	held = (SELECT count(DISTINCT url) FROM pages WHERE pages.job = marks.job AND outcome IN ('complete', 'partial'));
`}

// tablesSince gives the first version of the schema with each table that nothing else can restore.
var tablesSince = map[string]int{"jobs": 1, "tokens": 1, "withheld": 3, "collections": 4}

// HasTable reports whether db is recent enough to have such a table, or too damaged to tell.
func HasTable(db *sql.DB, table string) bool {
	version, err := sqlitedb.Version(db, "console", len(schema))
	return err != nil || version >= tablesSince[table]
}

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

var idPattern = regexp.MustCompile(`^[a-z2-7]{10}$`)

// IsID reports whether NewID could have made text.
func IsID(text string) bool { return idPattern.MatchString(text) }

// NewID returns a random id for a job, a token or a QA run.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }
