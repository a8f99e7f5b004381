// Package frontier keeps, in a collection's database, what a crawl has seen and has still to do.
//
// What gets crawled does not depend on the order of results. The frontier keeps
// all the links of a captured page, and follows them again whenever the page is
// reached by a shorter path or within another seed's scope, or the depth limit
// is raised. No page is captured twice for that.
package frontier

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

// Options hold for one run of a crawl.
type Options struct {
	Depth    int // links from a seed; negative for no limit
	Policy   scope.Policy
	Canon    scope.Canon
	Refresh  Refresh
	NotTraps []*regexp.Regexp // URLs that are never cut

	AllVariants bool // capture the URLs that only restate other pages too
	ObeyHints   bool // take nofollow, noindex and canonical at their word

	Allowed []*regexp.Regexp // doubtful links that the operator allows

	// OnQueue is called for each change in the number of URLs that Lease can give for
	// a host, starting with those that Open finds. It must not call the frontier.
	OnQueue func(host string, change int)
}

// A Frontier is for one goroutine at a time.
type Frontier struct {
	db  *sql.DB
	tx  Tx
	id  string
	err error // of the Update that failed
}

// Open opens or makes the frontier of the collection in dir, and releases the leases of an earlier run.
func Open(ctx context.Context, dir string, options Options) (*Frontier, error) {
	if options.Depth < 0 {
		options.Depth = math.MaxInt32
	}
	db, err := sqlitedb.Open(dir)
	if err != nil {
		return nil, err
	}
	f := &Frontier{db: db, tx: Tx{
		options:      options,
		prepared:     map[string]*sql.Stmt{},
		outcomes:     map[archive.Outcome]int{},
		needsBrowser: map[string]bool{},
	}}
	if err := f.load(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the frontier: %w", err), f.Close())
	}
	return f, nil
}

func (f *Frontier) load(ctx context.Context) (err error) {
	if err := sqlitedb.Migrate(f.db, part, migrations); err != nil {
		return err
	}
	if f.tx.conn, err = f.db.Conn(ctx); err != nil {
		return err
	}
	if err := f.tx.row(ctx, `SELECT id FROM frontier_crawl`).Scan(&f.id); err != nil {
		return err
	}
	err = f.tx.queryCounts(ctx, f.tx.options.OnQueue,
		`SELECT host, count(*) FROM frontier_urls WHERE state = 'queued' AND depth <= ? GROUP BY host`, f.tx.options.Depth)
	if err != nil {
		return err
	}
	if err := f.tx.loadCaches(ctx); err != nil {
		return err
	}
	return f.Update(ctx, func(tx *Tx) error {
		if err := tx.ReleaseAll(ctx); err != nil {
			return err
		}
		if err := tx.RestoreQueue(ctx); err != nil {
			return err
		}
		if err := tx.noteRules(ctx); err != nil {
			return err
		}
		return tx.scheduleAllRefreshes(ctx)
	})
}

// loadCaches reads the small tables that a Tx keeps in memory.
func (tx *Tx) loadCaches(ctx context.Context) error {
	setTotal := func(outcome string, pages int) { tx.outcomes[archive.Outcome(outcome)] = pages }
	if err := tx.queryCounts(ctx, setTotal, `SELECT * FROM frontier_totals WHERE pages`); err != nil {
		return err
	}
	if err := tx.loadFactSites(ctx); err != nil {
		return err
	}
	return tx.queryCounts(ctx, func(group string, _ int) { tx.needsBrowser[group] = true }, `SELECT name, 0 FROM frontier_disproved`)
}

// noteRules has every link and every dropped URL checked again, if the rules are not those of the last run.
func (tx *Tx) noteRules(ctx context.Context) error {
	var last string
	rules := fmt.Sprintf("%v %q", &tx.options.Policy, tx.options.NotTraps)
	if len(tx.options.Allowed) > 0 {
		rules += fmt.Sprintf(" %q", tx.options.Allowed)
	}
	if tx.options.AllVariants || tx.options.ObeyHints {
		rules += fmt.Sprint(" ", tx.options.AllVariants, tx.options.ObeyHints)
	}
	if len(tx.options.Canon.Ignore)+len(tx.options.Canon.Keep) > 0 {
		rules += fmt.Sprintf(" %q", tx.options.Canon)
	}
	if err := tx.row(ctx, `SELECT rules FROM frontier_crawl`).Scan(&last); err != nil || last == rules {
		return err
	}
	if err := tx.renewKeys(ctx); err != nil {
		return err
	}
	if err := tx.requeueAllowed(ctx); err != nil {
		return err
	}
	if err := tx.exec(ctx, `UPDATE frontier_crawl SET rules = ?`, rules); err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM frontier_excluded`); err != nil {
		return err
	}
	if err := tx.makeAllDue(ctx); err != nil {
		return err
	}
	if err := tx.requeueVariants(ctx, `suspect IS NOT NULL`); err != nil {
		return err
	}
	if err := tx.requeue(ctx, `state IN ('cut', 'excluded')`); err != nil {
		return err
	}
	return tx.excludeQueued(ctx)
}

// ID tells this crawl from all others, and is the same on every resume.
func (f *Frontier) ID() string { return f.id }

// Outcomes counts the pages that are done.
func (f *Frontier) Outcomes() map[archive.Outcome]int { return maps.Clone(f.tx.outcomes) }

// Update runs change as one transaction, which ctx does not cut short. If it fails,
// OnQueue has been told of changes that were undone, so every later Update fails too.
func (f *Frontier) Update(ctx context.Context, change func(*Tx) error) error {
	if f.err != nil {
		return f.err
	}
	err := f.tx.exec(ctx, `BEGIN IMMEDIATE`)
	if err == nil {
		err = change(&f.tx)
	}
	if err == nil {
		err = f.tx.exec(ctx, `COMMIT`)
	}
	if err != nil {
		_ = f.tx.exec(ctx, `ROLLBACK`) // SQLite may have done so itself
		f.err = fmt.Errorf("updating the frontier in %s (if the disk is full, make room and run the same command): %w", sqlitedb.File, err)
	}
	return f.err
}

// Close closes the frontier. Leases that are still out come back at the next Open.
func (f *Frontier) Close() error {
	return errors.Join(f.tx.close(), f.db.Close())
}
