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

// MarkUploaded notes that a file is in the store. If it had been given up, its pages that have not started again are done after all.
func (tx *Tx) MarkUploaded(ctx context.Context, file string) error {
	if err := tx.exec(ctx, `DELETE FROM frontier_held WHERE file = ?`, file); err != nil {
		return err
	}
	const waiting = `state = 'queued' AND (id, attempt) IN (SELECT url, attempt FROM frontier_overdue WHERE file = ?)`
	dequeue := func(host string, urls int) { tx.options.OnQueue(host, -urls) }
	const byHost = `SELECT host, count(*) FROM frontier_urls WHERE ` + waiting + ` AND depth <= ? GROUP BY host`
	if err := tx.queryCounts(context.WithoutCancel(ctx), dequeue, byHost, file, tx.options.Depth); err != nil {
		return err
	}
	err := tx.exec(ctx, `UPDATE frontier_urls SET (outcome, known) = (SELECT outcome, known FROM frontier_overdue WHERE url = id)
		WHERE `+waiting, file)
	if err != nil {
		return err
	}
	if _, err := tx.changeTotals(ctx, 1, waiting+` AND `+isPage, file); err != nil {
		return err
	}
	if err := tx.exec(ctx, `UPDATE frontier_urls SET state = 'done', version = version + 1 WHERE `+waiting, file); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM frontier_overdue WHERE file = ?`, file)
}

const isPage = `role IS NOT 'index' AND role IS NOT 'alternate'`

// RequeueLost queues again the pages of a file that will not reach the store, and returns how many they are.
func (tx *Tx) RequeueLost(ctx context.Context, file string) (pages int, err error) {
	const inFile = `id IN (SELECT url FROM frontier_held WHERE file = ?)`
	const doneInFile = `state = 'done' AND ` + inFile
	if pages, err = tx.changeTotals(ctx, -1, doneInFile+` AND `+isPage, file); err != nil {
		return 0, err
	}
	const remember = `REPLACE INTO frontier_overdue SELECT id, ?, attempt, outcome, known FROM frontier_urls WHERE `
	if err := tx.exec(ctx, remember+doneInFile, file, file); err != nil {
		return 0, err
	}
	if err := tx.exec(ctx, `UPDATE frontier_urls SET known = NULL WHERE `+inFile, file); err != nil {
		return 0, err
	}
	if err := tx.exec(ctx, `UPDATE frontier_urls SET outcome = NULL, version = version - 1 WHERE `+doneInFile, file); err != nil {
		return 0, err
	}
	if err := tx.requeue(ctx, doneInFile, file); err != nil {
		return 0, err
	}
	return pages, tx.exec(ctx, `DELETE FROM frontier_held WHERE file = ?`, file)
}

// changeTotals counts the pages that meet an SQL condition or, with a sign of -1, stops doing so. It returns how many they are.
func (tx *Tx) changeTotals(ctx context.Context, sign int, condition string, args ...any) (pages int, err error) {
	ctx = context.WithoutCancel(ctx)
	outcomes, err := tx.countBy(ctx, "outcome", condition, args...)
	if err != nil {
		return 0, err
	}
	hosts, err := tx.countBy(ctx, "host", condition, args...)
	if err != nil {
		return 0, err
	}
	for outcome, n := range outcomes {
		if err := tx.addToTotal(ctx, archive.Outcome(outcome), sign*n); err != nil {
			return 0, err
		}
		pages += n
	}
	for host, n := range hosts {
		if err := tx.exec(ctx, `UPDATE frontier_hosts SET pages = max(0, pages + ?) WHERE host = ?`, sign*n, host); err != nil {
			return 0, err
		}
	}
	return pages, nil
}
