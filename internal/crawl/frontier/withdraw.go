package frontier

import (
	"context"
	"database/sql"
	"errors"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// withdrawn is the state of a URL that was found from a seed which has been taken back. Its row stays, since its id names its pages.
const withdrawn = "withdrawn"

// WithdrawSeeds takes seeds out of the crawl, with all that only they lead to.
func (f *Frontier) WithdrawSeeds(ctx context.Context, seeds []*weburl.URL) error {
	for _, seed := range seeds {
		if err := f.Update(ctx, func(tx *Tx) error { return tx.withdraw(ctx, seed) }); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) withdraw(ctx context.Context, seed *weburl.URL) error {
	key, err := tx.keyOf(ctx, seed, path{})
	if err != nil {
		return err
	}
	var id int64
	err = tx.row(ctx, `SELECT id FROM frontier_urls WHERE key = ? AND depth = 0 AND state != 'withdrawn'`, key).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	err = tx.exec(ctx, `DELETE FROM frontier_reach WHERE scope IN (SELECT scope FROM frontier_reach WHERE url = ?1 AND depth = 0
		EXCEPT SELECT scope FROM frontier_reach WHERE url != ?1 AND depth = 0)`, id)
	if err != nil {
		return err
	}
	const fromSeed = `(id = ?1 OR seed = ?1 AND depth > 0 OR id NOT IN (SELECT url FROM frontier_reach)) AND state != 'covered'`
	if _, err := tx.changeTotals(ctx, -1, `outcome IS NOT NULL AND `+isPage+` AND `+fromSeed, id); err != nil {
		return err
	}
	unqueue := func(host string, urls int) { tx.options.OnQueue(host, -urls) }
	const queued = `SELECT host, count(*) FROM frontier_urls WHERE state = 'queued' AND depth <= ?2 AND ` + fromSeed + ` GROUP BY host`
	if err := tx.queryCounts(ctx, unqueue, queued, id, tx.options.Depth); err != nil {
		return err
	}
	if err := tx.exec(ctx, `UPDATE frontier_urls SET state = 'withdrawn', outcome = NULL WHERE `+fromSeed, id); err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM frontier_reach WHERE url IN (SELECT id FROM frontier_urls WHERE state = 'withdrawn')`); err != nil {
		return err
	}
	return tx.makeAllDue(ctx) // so that what other seeds lead to comes back
}

// readmit queues a withdrawn URL that another path has reached.
func (tx *Tx) readmit(ctx context.Context, id int64, u *weburl.URL, p path) error {
	tx.options.OnQueue(scope.HostOf(u), 1)
	return tx.exec(ctx, `UPDATE frontier_urls SET state = 'queued', depth = ?, via = ?, seed = ? WHERE id = ?`, p.depth, p.via, p.seed, id)
}
