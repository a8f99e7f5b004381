package frontier

import (
	"context"
	"errors"

	"github.com/copal-archive/copal/archive"
)

// A page that a remote worker has taken is done, and its links are followed at once. But it
// is held, in the name of one of that worker's files, until the file is in the store.

// HeldFiles returns the files that pages are held for.
func (tx *Tx) HeldFiles(ctx context.Context) (files []string, err error) {
	err = tx.counts(ctx, func(file string, _ int) { files = append(files, file) }, `SELECT DISTINCT file, 0 FROM frontier_held`)
	return files, err
}

func (tx *Tx) hold(ctx context.Context, lease Lease, file string) error {
	if file != "" {
		return tx.exec(ctx, `REPLACE INTO frontier_held VALUES (?, ?)`, lease.ID, file)
	} else if lease.Attempt > 1 {
		return tx.exec(ctx, `DELETE FROM frontier_held WHERE url = ?`, lease.ID)
	}
	return nil
}

// Secure notes that a file is in the store.
func (tx *Tx) Secure(ctx context.Context, file string) error {
	return tx.exec(ctx, `DELETE FROM frontier_held WHERE file = ?`, file)
}

// Forfeit queues anew the pages of a file that will not reach the store, and returns how many they are.
func (tx *Tx) Forfeit(ctx context.Context, file string) (pages int, err error) {
	const held = `id IN (SELECT url FROM frontier_held WHERE file = ?)`
	const counted = held + ` AND state = 'done' AND role IS NOT 'index'`
	outcomes, hosts := map[string]int{}, map[string]int{}
	err = errors.Join(
		tx.counts(ctx, func(outcome string, n int) { outcomes[outcome] = n }, `SELECT outcome, count(*) FROM frontier_urls WHERE `+counted+` GROUP BY 1`, file),
		tx.counts(ctx, func(host string, n int) { hosts[host] = n }, `SELECT host, count(*) FROM frontier_urls WHERE `+counted+` GROUP BY 1`, file))
	for outcome, n := range outcomes {
		pages, err = pages+n, errors.Join(err, tx.count(ctx, archive.Outcome(outcome), -n))
	}
	for host, n := range hosts {
		err = errors.Join(err, tx.exec(ctx, `UPDATE frontier_hosts SET pages = pages - ? WHERE host = ?`, n, host))
	}
	return pages, errors.Join(err,
		tx.exec(ctx, `UPDATE frontier_urls SET known = NULL WHERE `+held, file),
		tx.exec(ctx, `UPDATE frontier_urls SET outcome = NULL, version = version - 1 WHERE state = 'done' AND `+held, file),
		tx.requeue(ctx, `state = 'done' AND `+held, file),
		tx.Secure(ctx, file))
}
