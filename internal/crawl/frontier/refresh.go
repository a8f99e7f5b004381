package frontier

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"net/http"
	"time"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Refresh says how often pages are captured again. With no Floor, they are not.
type Refresh struct {
	Floor   time.Duration // also the interval of seeds, sitemaps, feeds and change logs
	Ceiling time.Duration
}

// The priorities within a host's queue.
const (
	backlog = 0
	fresh   = 1 // seeds and indexes whose time has come, and what they show to be new or changed
	refresh = 2 // other pages whose time has come
	later   = 3 // the backlog that the site discourages
	last    = 4 // the backlog's probable variants
	waiting = 5 // and those that wait for the samples of their templates
)

// priorityOrders gives fresh pages most turns, and the others one in four each.
var priorityOrders = [][]int{
	{fresh, backlog, refresh, later, last, waiting},
	{fresh, backlog, refresh, later, last, waiting},
	{backlog, later, last, waiting, fresh, refresh},
	{fresh, refresh, backlog, later, last, waiting},
}

const (
	firstInterval = 16 // times the floor
	maxDuePerStep = 1000
	never         = math.MaxInt64 // a due time, while the URL is in the queue
	changed       = 0             // a due time: a sitemap or a log says so
	// clockSkew is how much before its capture a page may be said to have changed, and still be captured again.
	clockSkew = time.Minute
)

// scheduleAllRefreshes gives a time to the pages of earlier runs that had no Refresh.
func (tx *Tx) scheduleAllRefreshes(ctx context.Context) error {
	if tx.options.Refresh.Floor == 0 {
		return nil
	}
	interval := min(firstInterval*tx.options.Refresh.Floor, tx.options.Refresh.Ceiling).Milliseconds()
	return tx.exec(ctx, `
		INSERT OR IGNORE INTO frontier_watch
		SELECT id, iif(depth = 0 OR role IS 'index', 0, ?1 + abs(random()) % ?2), ?2 FROM frontier_urls WHERE state = 'done'`,
		time.Now().UnixMilli(), max(1, interval))
}

// scheduleRefresh sets the time of a page's next capture: sooner if it has changed, and later if not.
func (tx *Tx) scheduleRefresh(ctx context.Context, lease Lease, result Result) error {
	r := tx.options.Refresh
	if r.Floor == 0 {
		return nil
	}
	var due, millis int64 = never, (firstInterval * r.Floor).Milliseconds()
	err := tx.row(ctx, `SELECT due, interval FROM frontier_watch WHERE url = ?`, lease.ID).Scan(&due, &millis)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	interval := time.Duration(millis) * time.Millisecond
	switch {
	case lease.Role == Index && result.Page.Status == http.StatusNotFound && lease.Depth > 0: // a sitemap that was only guessed
		interval = max(interval*2, firstInterval*r.Floor)
	case lease.Depth == 0 || lease.Role == Index:
		interval = r.Floor
	case lease.Version > 0 && result.Content == lease.Content:
		interval *= 2
	case lease.Version > 0:
		interval /= 2
	}
	interval = max(r.Floor, min(interval, r.Ceiling))
	if due != changed { // or it has changed again while it was being captured
		due = lease.began.Add(interval).UnixMilli()
	}
	return tx.exec(ctx, `REPLACE INTO frontier_watch VALUES (?, ?, ?)`, lease.ID, due, interval.Milliseconds())
}

// QueueDue queues the pages whose time has come, and returns when the next one's does: the zero time if none has one.
func (tx *Tx) QueueDue(ctx context.Context, now time.Time) (next time.Time, err error) {
	if tx.options.Refresh.Floor == 0 {
		return time.Time{}, nil
	}
	for range maxDuePerStep {
		var id, due int64
		err := tx.row(ctx, `
			SELECT w.url, w.due FROM frontier_watch w CROSS JOIN frontier_urls u ON u.id = w.url
			WHERE w.due < ? AND u.state != 'leased' ORDER BY w.due LIMIT 1`, int64(never)).Scan(&id, &due)
		if errors.Is(err, sql.ErrNoRows) {
			return time.Time{}, nil
		}
		if err != nil {
			return time.Time{}, err
		}
		if due > now.UnixMilli() {
			return time.UnixMilli(due), nil
		}
		if err := tx.queueForRefresh(ctx, id, due == changed); err != nil {
			return time.Time{}, err
		}
	}
	return now, nil
}

func (tx *Tx) queueForRefresh(ctx context.Context, id int64, hasChanged bool) error {
	if err := tx.exec(ctx, `UPDATE frontier_watch SET due = ? WHERE url = ?`, int64(never), id); err != nil {
		return err
	}
	err := tx.exec(ctx, `UPDATE frontier_urls SET lane = iif(? OR depth = 0 OR role IS 'index', ?, ?) WHERE id = ?`,
		hasChanged, fresh, refresh, id)
	if err != nil {
		return err
	}
	return tx.requeue(ctx, `id = ? AND state = 'done'`, id)
}

// noteModified records when a page last changed, according to a sitemap, a feed or a change log.
func (tx *Tx) noteModified(ctx context.Context, key string, modified int64, priority int) error {
	var (
		id, visited int64
		known       sql.Null[int64]
	)
	err := tx.row(ctx, `SELECT id, modified, visited FROM frontier_urls WHERE key = ?`, key).Scan(&id, &known, &visited)
	if err != nil || known.Valid && modified <= known.V {
		return err
	}
	if known.Valid && tx.options.Refresh.Floor > 0 {
		priority = fresh
	}
	err = tx.exec(ctx, `UPDATE frontier_urls SET modified = ?1, lane = iif(?2 = ?3, ?3, lane) WHERE id = ?4`, modified, priority, fresh, id)
	isNews := known.Valid || modified > visited-clockSkew.Milliseconds() && priority == fresh || modified > visited
	if err != nil || visited == 0 || !isNews || tx.options.Refresh.Floor == 0 {
		return err
	}
	return tx.exec(ctx, `
		INSERT INTO frontier_watch SELECT id, ?, ? FROM frontier_urls WHERE id = ? AND state IN ('done', 'leased')
		ON CONFLICT DO UPDATE SET due = excluded.due`, changed, (firstInterval * tx.options.Refresh.Floor).Milliseconds(), id)
}

// AddSpecial adds a change log or a search, whose links are followed within s.
func (tx *Tx) AddSpecial(ctx context.Context, u *weburl.URL, role Role, s scope.Scope) error {
	return tx.addURL(ctx, u, path{scope: s, role: role})
}
