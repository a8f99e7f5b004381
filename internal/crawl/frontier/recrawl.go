package frontier

import "context"

// An Ending says how a crawl's last run ended.
type Ending int

// The endings.
const (
	Unfinished       Ending = iota
	Finished                // by itself, or by a limit
	RecrawlAtLimit          // a limit on the whole crawl has ended a recrawl
	RecrawlLeftHosts        // a recrawl has left pages on hosts that have reached their limit, or are down
)

// SetEnding notes whether the crawl has come to its end.
func (tx *Tx) SetEnding(ctx context.Context, ending Ending) error {
	return tx.exec(ctx, `UPDATE frontier_crawl SET finished = ?`, int(ending))
}

// Recrawl queues again every page of a finished crawl, and lets the limits count anew. What the last
// recrawl has not reached goes first, in a run of its own. An unfinished crawl is simply to be resumed.
func (tx *Tx) Recrawl(ctx context.Context) error {
	var ending Ending
	if err := tx.row(ctx, `SELECT finished FROM frontier_crawl`).Scan(&ending); err != nil || ending == Unfinished {
		return err
	}
	if ending != RecrawlAtLimit {
		if err := tx.startOver(ctx, ending); err != nil {
			return err
		}
	}
	if err := tx.exec(ctx, `UPDATE frontier_hosts SET pages = 0, bytes = 0, seconds = 0`); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE frontier_crawl SET pages_before = (SELECT total(pages) FROM frontier_totals)`)
}

func (tx *Tx) startOver(ctx context.Context, ending Ending) error {
	again := `state = 'done'`
	if ending == RecrawlLeftHosts {
		again += ` AND host NOT IN (SELECT host FROM frontier_urls WHERE state = 'queued' AND ` + isPage + `)`
	}
	if _, err := tx.changeTotals(ctx, -1, `outcome IS NOT NULL AND role IS NOT 'index' AND `+again); err != nil {
		return err
	}
	if err := tx.announce(ctx, again); err != nil {
		return err
	}
	const update = `UPDATE frontier_urls SET state = 'queued', outcome = NULL, lane = 0`
	return tx.exec(ctx, update+` WHERE id IN (SELECT id FROM frontier_urls WHERE `+again+`)`)
}

// HasQueuedPages reports whether any page waits, within the depth limit.
func (tx *Tx) HasQueuedPages(ctx context.Context) (has bool, err error) {
	const query = `SELECT EXISTS (SELECT 1 FROM frontier_urls WHERE state = 'queued' AND depth <= ? AND ` + isPage + `)`
	err = tx.row(ctx, query, tx.options.Depth).Scan(&has)
	return has, err
}

// PagesBefore counts those that earlier runs of a recrawl have taken.
func (tx *Tx) PagesBefore(ctx context.Context) (pages int, err error) {
	err = tx.row(ctx, `SELECT pages_before FROM frontier_crawl`).Scan(&pages)
	return pages, err
}
