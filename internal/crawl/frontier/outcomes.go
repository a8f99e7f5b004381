package frontier

import (
	"context"
	"database/sql"
	"iter"

	"github.com/copal-archive/copal/archive"
)

// A Done is a page that has been captured.
type Done struct {
	ID      int64
	Version int // how many times
	Outcome archive.Outcome
}

// A Selection is a set of outcomes, as an SQL condition.
type Selection string

// The selections. Only the first has an index.
const (
	Incomplete  Selection = `outcome IN ('partial', 'blocked', 'failed')`
	NotComplete Selection = `outcome != 'complete'`
	AnyOutcome  Selection = `outcome IS NOT NULL`
)

// Pages yields, in batches, the selected pages that are done, and the complete ones with the given URLs.
func (f *Frontier) Pages(ctx context.Context, selected Selection, urls []string) iter.Seq2[[]Done, error] {
	return func(yield func([]Done, error) bool) {
		for after := int64(0); ; {
			batch, err := f.tx.done(ctx, string(selected)+` AND id > ? ORDER BY id LIMIT 1000`, after)
			if len(batch) == 0 && err == nil {
				break
			}
			if !yield(batch, err) || err != nil {
				return
			}
			after = batch[len(batch)-1].ID
		}
		if selected == AnyOutcome {
			return
		}
		if batch, err := f.tx.done(ctx, `outcome = 'complete' AND `+keyIn, f.tx.keysOf(urls)); len(batch) > 0 || err != nil {
			yield(batch, err)
		}
	}
}

func (tx *Tx) done(ctx context.Context, condition string, args ...any) (pages []Done, err error) {
	const query = `SELECT id, version, outcome FROM frontier_urls WHERE state = 'done' AND role IS NOT 'index' AND `
	rows, err := tx.conn.QueryContext(ctx, query+condition, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var page Done
		if err := rows.Scan(&page.ID, &page.Version, &page.Outcome); err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, rows.Err()
}

// SetOutcome counts a page under another outcome.
func (tx *Tx) SetOutcome(ctx context.Context, page Done, outcome archive.Outcome) error {
	if err := tx.addToTotal(ctx, page.Outcome, -1); err != nil {
		return err
	}
	if err := tx.addToTotal(ctx, outcome, 1); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE frontier_urls SET outcome = ? WHERE id = ?`, string(outcome), page.ID)
}

// Retry queues a page for a new capture. The old one counts until then, unless it was skipped and so is no capture.
func (tx *Tx) Retry(ctx context.Context, page Done) error {
	if page.Outcome == archive.Skipped {
		if _, err := tx.changeTotals(ctx, -1, `id = ?`, page.ID); err != nil {
			return err
		}
		if err := tx.exec(ctx, `UPDATE frontier_urls SET outcome = NULL, version = version - 1 WHERE id = ?`, page.ID); err != nil {
			return err
		}
	}
	if err := tx.exec(ctx, `UPDATE frontier_urls SET known = NULL WHERE id = ?`, page.ID); err != nil {
		return err
	}
	return tx.requeue(ctx, `id = ?`, page.ID)
}

// SetQueueAside keeps the URLs that are queued now from being leased, until RestoreQueue or the next Open.
func (tx *Tx) SetQueueAside(ctx context.Context) error {
	dequeue := func(host string, urls int) { tx.options.OnQueue(host, -urls) }
	const byHost = `SELECT host, count(*) FROM frontier_urls WHERE state = 'queued' AND depth <= ? GROUP BY host`
	if err := tx.queryCounts(context.WithoutCancel(ctx), dequeue, byHost, tx.options.Depth); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE frontier_urls SET state = 'aside' WHERE state = 'queued'`)
}

// RestoreQueue undoes SetQueueAside.
func (tx *Tx) RestoreQueue(ctx context.Context) error { return tx.requeue(ctx, `state = 'aside'`) }

// SetSettings stores what the crawl runs with.
func (tx *Tx) SetSettings(ctx context.Context, settings string) error {
	return tx.exec(ctx, `UPDATE frontier_crawl SET settings = ?`, settings)
}

// Settings returns those of the crawl in dir, or "".
func Settings(ctx context.Context, dir string) (settings string, err error) {
	scan := func(rows *sql.Rows) error { return rows.Scan(&settings) }
	err = readSince(ctx, dir, settingsVersion, `SELECT settings FROM frontier_crawl`, scan)
	return settings, err
}
