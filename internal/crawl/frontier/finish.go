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

// A Result is what the capture of a leased URL produced.
type Result struct {
	Page           *archive.Page
	Links, Indexes []string
	Alternates     []string             // among Links
	Withheld       []string             // doubtful links, which are followed only if the operator allows them
	Modified       map[string]time.Time // by link
	Known          string
	Content        int64
	NoNewContent   bool
	Evidence       Evidence
	Bytes          int64
	Group          string // the routing group by which it was captured without a browser, if it was
	IsUnread       bool   // it is a sitemap or a feed whose pages may be missing
	AwaitsFile     string // the file that must reach the store before it is safe, if any
}

// Marks on stored links.
const (
	indexMark     = "!"
	withheldMark  = "?"
	alternateMark = "&"
	noFollowMark  = "~"
)

// Finish ends a lease. The links are stored for Follow.
func (tx *Tx) Finish(ctx context.Context, lease Lease, result Result) error {
	updated, err := tx.result(ctx, `
		UPDATE frontier_urls SET state = 'done', outcome = ?, bytes = bytes + ?, routed = ?, failures = 0, visit = id,
			version = version + 1, known = ?, content = coalesce(nullif(?, 0), content), role = nullif(role, 'redo')
		WHERE id = ? AND state = 'leased' AND attempt = ?`,
		string(storedOutcome(lease, result)), result.Bytes, nullIfEqual(result.Group, ""), nullIfEqual(result.Known, ""), result.Content,
		lease.ID, lease.Attempt)
	if err != nil {
		return err
	}
	if changed, _ := updated.RowsAffected(); changed == 0 { // the driver always knows
		return fmt.Errorf("attempt %d at %s is not leased: is another crawl writing to this collection?", lease.Attempt, lease.URL)
	}
	visit, err := tx.judgeVisit(ctx, lease, &result)
	if err != nil {
		return err
	}
	if err := tx.storeLinks(ctx, lease, result, visit); err != nil {
		return err
	}
	if err := tx.scheduleRefresh(ctx, lease, result); err != nil {
		return err
	}
	if err := tx.setAwaitedFile(ctx, lease, result.AwaitsFile); err != nil {
		return err
	}
	if lease.Role == Index {
		return nil
	}
	if err := tx.noteDoubtful(ctx, lease, result.Page); err != nil {
		return err
	}
	if lease.Role == Alternate {
		return tx.finishAlternate(ctx, lease, result)
	}
	if err := tx.updateTotals(ctx, lease, result); err != nil {
		return err
	}
	if result.Page.Status != 0 && lease.Role != Redo && lease.Version == 0 {
		if err := tx.updatePatternCounts(ctx, lease, result.NoNewContent); err != nil {
			return err
		}
	}
	if tx.needsBrowser[result.Group] {
		return tx.RequeueGroup(ctx, result.Group)
	}
	return nil
}

// updateTotals counts a page for its outcome and its host, in place of the page's last version.
func (tx *Tx) updateTotals(ctx context.Context, lease Lease, result Result) error {
	if lease.outcome != "" {
		if err := tx.addToTotal(ctx, lease.outcome, -1); err != nil {
			return err
		}
	}
	if err := tx.addToTotal(ctx, result.Page.Outcome, 1); err != nil {
		return err
	}
	return tx.addUsage(ctx, lease, lease.Role != Redo && lease.outcome == "", result)
}

func (tx *Tx) storeLinks(ctx context.Context, lease Lease, result Result, visit int) error {
	final, err := weburl.Parse(result.Page.FinalURL)
	if err != nil {
		final = lease.URL
	}
	lines := slices.Clone(result.Links)
	position := lease.Position
	for i, link := range lines {
		if slices.Contains(result.Alternates, link) {
			lines[i] = alternateMark + link
		}
		if modified, ok := result.Modified[link]; ok {
			lines[i] += fmt.Sprint("\t", modified.UnixMilli())
			if modified.After(position) && modified.Before(lease.began.Add(24*time.Hour)) { // one wrong date must not hide the rest
				position = modified
			}
		}
	}
	markNoFollow(lines, result.Evidence.NoFollowLinks)
	if lease.IsChangeLog() && result.Page.Outcome == archive.Complete { // the rest of it may have earlier changes
		if err := tx.exec(ctx, `UPDATE frontier_urls SET modified = ? WHERE id = ?`, position.UnixMilli(), lease.ID); err != nil {
			return err
		}
	}
	unsuccessful := result.Page.Outcome == archive.Failed || result.Page.Outcome == archive.Blocked
	if unsuccessful && lease.Version > 0 { // the links of its last good version still hold
		return nil
	}
	for _, index := range result.Indexes {
		lines = append(lines, indexMark+index)
	}
	for _, link := range result.Withheld {
		lines = append(lines, withheldMark+link)
	}
	noNewContent := result.NoNewContent && lease.Role == "" && lease.Version == 0 // a page that is captured again has been seen
	packed := snappy.Encode(nil, []byte(strings.Join(lines, "\n")))
	err = tx.exec(ctx, `REPLACE INTO frontier_visits VALUES (?, ?, ?, ?, ?)`,
		lease.ID, nullIfEqual(final.String(), lease.URL.String()), noNewContent, packed, visit)
	if err != nil {
		return err
	}
	// A page that failed on its way has not captured the place where it ended, and a route shows only one view of it.
	coversFinal := result.Page.Outcome != archive.Failed && !result.Page.Anonymous && !lease.URL.HasRoute()
	if coversFinal && tx.options.Canon.Key(final) != tx.options.Canon.Key(lease.URL) {
		if err := tx.markRedirectTarget(ctx, final, lease); err != nil {
			return err
		}
	}
	return tx.makeDue(ctx, lease.ID)
}

func markNoFollow(lines, noFollow []string) {
	if len(noFollow) == 0 {
		return
	}
	slices.Sort(noFollow)
	for i, line := range lines {
		if _, found := slices.BinarySearch(noFollow, line); found {
			lines[i] = noFollowMark + line
		}
	}
}

// markRedirectTarget lets the capture that was redirected to u count for u too, unless u is leased or done.
func (tx *Tx) markRedirectTarget(ctx context.Context, u *weburl.URL, by Lease) error {
	var (
		id     int64
		depth  int
		queued bool
	)
	key := tx.options.Canon.Key(u)
	err := tx.row(ctx, `SELECT id, depth, state = 'queued' FROM frontier_urls WHERE key = ?`, key).Scan(&id, &depth, &queued)
	if errors.Is(err, sql.ErrNoRows) {
		// One level down, since the target of a seed's redirect must not pass for a seed.
		return tx.exec(ctx, `INSERT INTO frontier_urls (key, host, depth, via, visit, state) VALUES (?, ?, ?, ?, ?, 'covered')`,
			key, scope.HostOf(u), by.Depth+1, by.ID, by.ID)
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

func (tx *Tx) makeAllDue(ctx context.Context) error {
	return tx.exec(ctx, `UPDATE frontier_reach SET due = TRUE WHERE url IN (SELECT id FROM frontier_urls WHERE visit IS NOT NULL)`)
}

func (tx *Tx) makeDue(ctx context.Context, id int64) error {
	return tx.exec(ctx, `UPDATE frontier_reach SET due = TRUE WHERE url = ?`, id)
}
