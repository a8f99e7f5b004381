package frontier

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const unreadIndexes = string(Incomplete) + ` AND outcome = 'failed' AND role = 'index' AND state = 'done'`

func storedOutcome(lease Lease, result Result) archive.Outcome {
	switch {
	case result.IsUnread:
		return archive.Failed
	case lease.Role == Index && result.Page.Outcome != archive.Complete:
		return archive.Skipped
	}
	return result.Page.Outcome
}

// CountUnread counts the sitemaps and feeds whose pages may be missing.
func (tx *Tx) CountUnread(ctx context.Context) (int, error) { return tx.count(ctx, unreadIndexes) }

// RequeueUnread queues them again, and returns how many they are.
func (tx *Tx) RequeueUnread(ctx context.Context) (int, error) {
	if err := tx.exec(ctx, `UPDATE frontier_urls SET version = version - 1, known = NULL WHERE `+unreadIndexes); err != nil {
		return 0, err
	}
	return tx.requeueCounting(ctx, unreadIndexes)
}

// RequeueUnasked queues again the sitemaps, feeds and alternates that were not fetched. They have no record that says why.
func (tx *Tx) RequeueUnasked(ctx context.Context) (int, error) {
	return tx.requeueCounting(ctx, `state = 'done' AND role IN ('index', 'alternate') AND bytes = 0`)
}

// RequeueSeeds queues again the seeds that are done. Their last captures count until then.
func (tx *Tx) RequeueSeeds(ctx context.Context) (int, error) {
	return tx.requeueCounting(ctx, `state = 'done' AND depth = 0 AND role IS NULL`)
}

// RequeueURLs has the pages that are done captured afresh. Their last captures count until then.
func (tx *Tx) RequeueURLs(ctx context.Context, urls []string) (int, error) {
	if err := tx.exec(ctx, `UPDATE frontier_urls SET known = NULL WHERE `+keyIn, tx.keysOf(urls)); err != nil {
		return 0, err
	}
	return tx.requeueCounting(ctx, `state = 'done' AND `+keyIn, tx.keysOf(urls))
}

// keyIn is an SQL condition on what keysOf returns.
const keyIn = `key IN (SELECT value FROM json_each(?))`

func (tx *Tx) keysOf(urls []string) string {
	keys := []string{}
	for _, url := range urls {
		if u, err := weburl.Parse(url); err == nil {
			keys = append(keys, tx.options.Canon.Key(u))
			if u.HasRoute() {
				keys = append(keys, tx.options.Canon.Key(u)+"#"+u.Fragment)
			}
		}
	}
	list, _ := json.Marshal(keys) // strings always encode
	return string(list)
}

func (tx *Tx) requeueCounting(ctx context.Context, condition string, args ...any) (urls int, err error) {
	if urls, err = tx.count(ctx, condition, args...); err != nil || urls == 0 {
		return 0, err
	}
	return urls, tx.requeue(ctx, condition, args...)
}

func (tx *Tx) count(ctx context.Context, condition string, args ...any) (urls int, err error) {
	err = tx.row(ctx, `SELECT count(*) FROM frontier_urls WHERE `+condition, args...).Scan(&urls)
	return urls, err
}

// renewKeys gives each URL the key that it has by the present rules, so that the URLs that it stood for get rows of their own.
func (tx *Tx) renewKeys(ctx context.Context) error {
	for after, more := 0, true; more; {
		urls := map[int]string{}
		const query = `SELECT url, id FROM frontier_urls WHERE id > ? AND url IS NOT NULL ORDER BY id LIMIT 1000`
		if err := tx.queryCounts(ctx, func(url string, id int) { urls[id], after = url, id }, query, after); err != nil {
			return err
		}
		for id, url := range urls {
			u, err := weburl.Parse(url)
			if err != nil || strings.Contains(url, "#") { // a route, a search or a form has a key of another kind
				continue
			}
			if err := tx.exec(ctx, `UPDATE OR IGNORE frontier_urls SET key = ? WHERE id = ?`, tx.options.Canon.Key(u), id); err != nil {
				return err
			}
		}
		more = len(urls) > 0
	}
	return nil
}
