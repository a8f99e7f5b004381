// Package desk is all that the console does, apart from HTTP: it keeps jobs, runs them, and finds their pages.
//
// What a job is to do next is in the database, and nowhere else. Each job's runner only carries that out, so
// a restart, however it came about, goes on where things stood.
package desk

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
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
`}

// Config holds the operator's settings, which no web user can change.
type Config struct {
	Dir          string
	Machine      config.Machine
	Cluster      config.Cluster // each collection's store lies within Store
	AllowPrivate bool
	Log          *slog.Logger
}

// A Desk is safe for concurrent use.
type Desk struct {
	Config
	db      *sql.DB
	lock    *flock.Flock
	browser *capture.Capturer // whose Chrome all jobs share; nil if workers take the pages

	alive   context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	editing  sync.Mutex // held while a job is read, changed and written
	indexing sync.Mutex
	packs    packs

	mu      sync.Mutex
	runners map[string]*runner
	changes []string // the latest jobs to change
	changed int64    // how many changes there have been
}

// Open opens the desk in cfg.Dir, and takes up its jobs. The caller must Close it.
func Open(ctx context.Context, cfg Config) (*Desk, error) {
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	d := &Desk{Config: cfg, runners: map[string]*runner{}, lock: flock.New(filepath.Join(cfg.Dir, "serve.lock"))}
	d.alive, d.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := d.open(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.running.Go(d.keepTime)
	return d, nil
}

func (d *Desk) open(ctx context.Context) (err error) {
	if err := os.MkdirAll(d.Dir, 0o700); err != nil {
		return err
	}
	if locked, err := d.lock.TryLock(); !locked {
		return cmp.Or(err, fmt.Errorf("another Copal is serving %s: stop that one, or choose another directory", d.Dir))
	}
	if d.db, err = sqlitedb.Open(d.Dir); err != nil {
		return err
	}
	if err := errors.Join(sqlitedb.Migrate(d.db, "console", schema), d.packs.open(filepath.Join(d.Dir, "cache"))); err != nil {
		return err
	}
	if d.Cluster.Redis == "" {
		d.browser, err = capture.Open(ctx, "", d.Machine.Options(d.Log))
	}
	return err
}

// Close stops the jobs, which the next Open takes up again.
func (d *Desk) Close() (err error) {
	d.stop()
	d.running.Wait()
	if d.browser != nil {
		err = d.browser.Close()
	}
	if d.db != nil {
		err = errors.Join(err, d.db.Close())
	}
	return errors.Join(err, d.lock.Close())
}

func (d *Desk) dirOf(id string) string { return filepath.Join(d.Dir, "collections", id) }

func (d *Desk) noteChange(id string) {
	const kept = 1000
	d.mu.Lock()
	defer d.mu.Unlock()
	d.changes, d.changed = append(d.changes[max(0, len(d.changes)-kept):], id), d.changed+1
}

// Changes returns the jobs that have changed since a mark, and the mark to go on from.
func (d *Desk) Changes(mark int64) (ids []string, next int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ids = slices.Clone(d.changes[max(0, len(d.changes)-int(d.changed-mark)):])
	slices.Sort(ids)
	return slices.Compact(ids), d.changed
}
