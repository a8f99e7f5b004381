package frontier

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/variants"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Role says what a URL is wanted for, if not as a plain page.
type Role string

// The roles.
const (
	Index  Role = "index"  // a sitemap or a feed
	Search Role = "search" // a form's page, with the search in its fragment
	Redo   Role = "redo"   // a page that turned out to need the browser

	Alternate Role = "alternate" // a page's feed, or its form for programs
)

// ErrDropped means that the URL whose turn it was is excluded, put off, or cut as a variant or as part of a trap.
var ErrDropped = errors.New("the URL was dropped")

// ErrTooEarly means that the host's running pages will show whether the rest of its queue is needed.
var ErrTooEarly = errors.New("the URL waits for the samples of its templates")

// A Lease is one attempt at one URL. It does not run out: it ends with Finish, Release or ReleaseAll.
type Lease struct {
	ID       int64 // of the URL
	Attempt  int   // from 1, over all runs
	Failures int
	URL      *weburl.URL
	Host     string
	Depth    int
	Referer  string
	Role     Role
	Version  int // how many times it has been done
	Fresh    bool
	Known    string
	Content  int64     // the fingerprint of its last version
	Position time.Time // in a change log

	OverLimit bool // it is an alternate, and no more pages may start

	priority       int
	link           variants.Link
	via            int64  // the referrer's id
	refererVisit   int    // what is stored of the referrer for its links
	refererPattern string // its trap pattern, if it has one

	refererRole   Role
	trapCandidate string
	outcome       archive.Outcome // of the last version, if it is still counted
	began         time.Time
}

// Lease takes a URL of a host for which OnQueue has announced one: the shallowest,
// then oldest, of the priority that has this turn. Turns count a host's leases. A host is busy while any of them lasts.
func (tx *Tx) Lease(ctx context.Context, host string, turn int, isBusy bool) (Lease, error) {
	return tx.lease(ctx, host, turn, isBusy, "")
}

// lease chooses among the URLs that meet a further SQL condition, in which ?1 is the host.
func (tx *Tx) lease(ctx context.Context, host string, turn int, isBusy bool, condition string) (lease Lease, err error) {
	lease = Lease{Host: host, began: time.Now()}
	var text string
	var position int64
	if tx.options.Refresh.Floor == 0 {
		turn = 2 // the backlog's, since there is as a rule nothing else
	}
	for _, priority := range priorityOrders[turn%len(priorityOrders)] {
		err = tx.row(ctx, `
			SELECT u.id, u.attempt + 1, u.failures, coalesce(u.url, u.key), u.depth,
				coalesce(v.final, parent.url, parent.key, ''), coalesce(u.role, ''), coalesce(u.suspect, ''),
				u.version, coalesce(u.known, ''), coalesce(u.modified, 0), coalesce(u.outcome, ''), u.content, coalesce(parent.role, ''),
				u.link_level, u.nofollow, coalesce(u.via, 0), coalesce(v.marks, 0), coalesce(parent.suspect, '')
			FROM frontier_urls u
			LEFT JOIN frontier_visits v ON v.id = u.via
			LEFT JOIN frontier_urls parent ON parent.id = u.via
			WHERE u.state = 'queued' AND u.host = ? AND u.lane = ? AND u.depth <= ? `+condition+`
			ORDER BY u.depth, u.id LIMIT 1`, host, priority, tx.options.Depth).
			Scan(&lease.ID, &lease.Attempt, &lease.Failures, &text, &lease.Depth, &lease.Referer, &lease.Role, &lease.trapCandidate,
				&lease.Version, &lease.Known, &position, &lease.outcome, &lease.Content, &lease.refererRole,
				&lease.link.Level, &lease.link.NoFollow, &lease.via, &lease.refererVisit, &lease.refererPattern)
		lease.priority = priority
		lease.Fresh = priority == fresh || priority == refresh
		lease.Position = time.UnixMilli(position)
		if !errors.Is(err, sql.ErrNoRows) {
			break
		}
	}
	if err == nil {
		lease.URL, err = weburl.Parse(text)
	}
	if err != nil {
		return Lease{}, fmt.Errorf("taking the next URL of %s: %w", host, err)
	}
	tx.options.OnQueue(host, -1)

	if err := tx.admit(ctx, lease, isBusy); err != nil {
		return Lease{}, err
	}
	return lease, tx.exec(ctx, `UPDATE frontier_urls SET state = 'leased', attempt = ?, visited = ? WHERE id = ?`,
		lease.Attempt, lease.began.UnixMilli(), lease.ID)
}

// Release puts a leased URL back in its place in the queue, and may count a failure against it.
func (tx *Tx) Release(ctx context.Context, lease Lease, failed bool) error {
	tx.options.OnQueue(lease.Host, 1)
	return tx.exec(ctx, `UPDATE frontier_urls SET state = 'queued', failures = failures + ? WHERE id = ?`, failed, lease.ID)
}

// ReleaseAll puts every leased URL back in its place in the queue.
func (tx *Tx) ReleaseAll(ctx context.Context) error { return tx.requeue(ctx, `state = 'leased'`) }

// requeue queues the URLs that meet an SQL condition, none of which may be queued.
func (tx *Tx) requeue(ctx context.Context, condition string, args ...any) error {
	if err := tx.announce(ctx, condition, args...); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE frontier_urls SET state = 'queued' WHERE `+condition, args...)
}

// announce tells OnQueue of the URLs that meet an SQL condition, and are about to be queued.
func (tx *Tx) announce(ctx context.Context, condition string, args ...any) error {
	return tx.queryCounts(context.WithoutCancel(ctx), tx.options.OnQueue,
		fmt.Sprintf(`SELECT host, 1 FROM frontier_urls WHERE (%s) AND depth <= %d`, condition, tx.options.Depth), args...)
}

// IsChangeLog reports whether the URL is a publisher's list of changes.
func (l Lease) IsChangeLog() bool { return l.Role == Index && l.Depth == 0 }
