package frontier

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/snappy"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Visit is what came of a lease.
type Visit struct {
	Page           *archive.Page
	Links, Indexes []string
	Withheld       []string             // doubtful links, which are followed only if the operator allows them
	Modified       map[string]time.Time // by link
	Known          string
	Content        int64
	Barren         bool
	Bytes          int64
	Group          string // by which it went classic, if it did
	Awaits         string // the file that must reach the store before it is safe, if any
}

// Marks on stored links.
const (
	indexMark    = "!"
	withheldMark = "?"
)

// Finish ends a lease. The links are for Follow to judge.
func (tx *Tx) Finish(ctx context.Context, lease Lease, v Visit) error {
	result, err := tx.result(ctx, `
		UPDATE frontier_urls SET state = 'done', outcome = ?, bytes = bytes + ?, routed = ?, failures = 0, visit = id,
			version = version + 1, known = ?, content = ?, role = nullif(role, 'redo')
		WHERE id = ? AND state = 'leased' AND attempt = ?`,
		string(v.Page.Outcome), v.Bytes, nullIfEqual(v.Group, ""), nullIfEqual(v.Known, ""), v.Content, lease.ID, lease.Attempt)
	if err != nil {
		return err
	}
	if changed, _ := result.RowsAffected(); changed == 0 { // the driver always knows
		return fmt.Errorf("attempt %d at %s is not leased: is another crawl writing to this collection?", lease.Attempt, lease.URL)
	}
	if err := errors.Join(tx.keepLinks(ctx, lease, v), tx.watch(ctx, lease, v), tx.hold(ctx, lease, v.Awaits)); err != nil || lease.Role == Index {
		return err
	}
	if err := tx.noteDoubtful(ctx, lease, v.Page); err != nil {
		return err
	}
	if lease.outcome != "" {
		if err := tx.count(ctx, lease.outcome, -1); err != nil {
			return err
		}
	}
	err = errors.Join(tx.count(ctx, v.Page.Outcome, 1), tx.exec(ctx, `
		INSERT INTO frontier_hosts VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT DO UPDATE SET pages = pages + ?2, bytes = bytes + ?3, seconds = seconds + ?4`, lease.Host, lease.Role != Redo && lease.outcome == "", v.Bytes, v.Page.Seconds))
	if err == nil && v.Page.Status != 0 && lease.Role != Redo && lease.Version == 0 {
		err = tx.judge(ctx, lease, v.Barren)
	}
	if err == nil && tx.disproved[v.Group] {
		err = tx.Disprove(ctx, v.Group)
	}
	return err
}

func (tx *Tx) keepLinks(ctx context.Context, lease Lease, v Visit) error {
	final, err := weburl.Parse(v.Page.FinalURL)
	if err != nil {
		final = lease.URL
	}
	lines, position := slices.Clone(v.Links), lease.Position
	for i, link := range lines {
		if modified, ok := v.Modified[link]; ok {
			lines[i] += fmt.Sprint("\t", modified.UnixMilli())
			if modified.After(position) && modified.Before(lease.began.Add(24*time.Hour)) { // one wrong date must not hide the rest
				position = modified
			}
		}
	}
	if lease.IsChangeLog() {
		if err := tx.exec(ctx, `UPDATE frontier_urls SET modified = ? WHERE id = ?`, position.UnixMilli(), lease.ID); err != nil {
			return err
		}
	}
	if (v.Page.Outcome == archive.Failed || v.Page.Outcome == archive.Blocked) && lease.Version > 0 { // the links of its last good version still hold
		return nil
	}
	for _, index := range v.Indexes {
		lines = append(lines, indexMark+index)
	}
	for _, link := range v.Withheld {
		lines = append(lines, withheldMark+link)
	}
	barren := v.Barren && lease.Role == "" && lease.Version == 0 // a page that is taken again has been seen
	err = tx.exec(ctx, `REPLACE INTO frontier_visits VALUES (?, ?, ?, ?)`,
		lease.ID, nullIfEqual(final.String(), lease.URL.String()), barren, snappy.Encode(nil, []byte(strings.Join(lines, "\n"))))
	if err != nil {
		return err
	}
	// A page that failed on its way has not captured the place where it ended.
	if tx.options.Canon.Key(final) != tx.options.Canon.Key(lease.URL) && v.Page.Outcome != archive.Failed && !v.Page.Anonymous {
		if err := tx.cover(ctx, final, lease); err != nil {
			return err
		}
	}
	return tx.makeDue(ctx, lease.ID)
}

// cover lets the visit that was redirected to u stand for u too, unless u has a lease or a visit of its own.
func (tx *Tx) cover(ctx context.Context, u *weburl.URL, by Lease) error {
	var (
		id     int64
		depth  int
		queued bool
	)
	err := tx.row(ctx, `SELECT id, depth, state = 'queued' FROM frontier_urls WHERE key = ?`, tx.options.Canon.Key(u)).Scan(&id, &depth, &queued)
	if errors.Is(err, sql.ErrNoRows) {
		// One level down, since the target of a seed's redirect must not pass for a seed.
		return tx.exec(ctx, `INSERT INTO frontier_urls (key, host, depth, via, visit, state) VALUES (?, ?, ?, ?, ?, 'covered')`,
			tx.options.Canon.Key(u), scope.HostOf(u), by.Depth+1, by.ID, by.ID)
	}
	if err != nil || !queued {
		return err
	}
	if depth <= tx.options.Depth {
		tx.options.OnQueue(scope.HostOf(u), -1)
	}
	if err := tx.exec(ctx, `UPDATE frontier_urls SET state = 'covered', visit = ? WHERE id = ?`, by.ID, id); err != nil {
		return err
	}
	return tx.makeDue(ctx, id)
}

func (tx *Tx) makeDue(ctx context.Context, id int64) error {
	return tx.exec(ctx, `UPDATE frontier_reach SET due = TRUE WHERE url = ?`, id)
}
