package frontier

import (
	"context"

	"github.com/copal-archive/copal/archive"
)

// A page that a remote worker has captured is done, and its links are followed at once. But until the
// worker's WARC file is in the store, the table frontier_held says that the page waits for that file.

// AwaitedFiles returns the files that pages wait for.
func (tx *Tx) AwaitedFiles(ctx context.Context) (files []string, err error) {
	err = tx.queryCounts(ctx, func(file string, _ int) { files = append(files, file) }, `SELECT DISTINCT file, 0 FROM frontier_held`)
	return files, err
}

func (tx *Tx) setAwaitedFile(ctx context.Context, lease Lease, file string) error {
	if file != "" {
		return tx.exec(ctx, `REPLACE INTO frontier_held VALUES (?, ?)`, lease.ID, file)
	} else if lease.Attempt > 1 {
		return tx.exec(ctx, `DELETE FROM frontier_held WHERE url = ?`, lease.ID)
	}
	return nil
}

// MarkUploaded notes that a file is in the store.
func (tx *Tx) MarkUploaded(ctx context.Context, file string) error {
	return tx.exec(ctx, `DELETE FROM frontier_held WHERE file = ?`, file)
}

// RequeueLost queues again the pages of a file that will not reach the store, and returns how many they are.
func (tx *Tx) RequeueLost(ctx context.Context, file string) (pages int, err error) {
	const inFile = `id IN (SELECT url FROM frontier_held WHERE file = ?)`
	pages, err = tx.subtractFromTotals(ctx, inFile+` AND state = 'done' AND role IS NOT 'index' AND role IS NOT 'alternate'`, file)
	if err != nil {
		return 0, err
	}
	if err := tx.exec(ctx, `UPDATE frontier_urls SET known = NULL WHERE `+inFile, file); err != nil {
		return 0, err
	}
	const doneInFile = `state = 'done' AND ` + inFile
	if err := tx.exec(ctx, `UPDATE frontier_urls SET outcome = NULL, version = version - 1 WHERE `+doneInFile, file); err != nil {
		return 0, err
	}
	if err := tx.requeue(ctx, doneInFile, file); err != nil {
		return 0, err
	}
	return pages, tx.exec(ctx, `DELETE FROM frontier_held WHERE file = ?`, file)
}

// subtractFromTotals stops counting the pages that meet an SQL condition, and returns how many they are.
func (tx *Tx) subtractFromTotals(ctx context.Context, condition string, args ...any) (pages int, err error) {
	outcomes, err := tx.countBy(ctx, "outcome", condition, args...)
	if err != nil {
		return 0, err
	}
	hosts, err := tx.countBy(ctx, "host", condition, args...)
	if err != nil {
		return 0, err
	}
	for outcome, n := range outcomes {
		if err := tx.addToTotal(ctx, archive.Outcome(outcome), -n); err != nil {
			return 0, err
		}
		pages += n
	}
	for host, n := range hosts {
		if err := tx.exec(ctx, `UPDATE frontier_hosts SET pages = pages - ? WHERE host = ?`, n, host); err != nil {
			return 0, err
		}
	}
	return pages, nil
}
