package frontier

import (
	"context"

	"github.com/copal-archive/copal/archive"
)

// RequeueGroup queues again the pages of a routing group that were captured without a browser.
// Finish does so with any that come later.
func (tx *Tx) RequeueGroup(ctx context.Context, group string) error {
	tx.needsBrowser[group] = true
	if err := tx.exec(ctx, `INSERT OR IGNORE INTO frontier_disproved VALUES (?)`, group); err != nil {
		return err
	}
	const members = `routed = ? AND state = 'done'`
	if err := tx.exec(ctx, `UPDATE frontier_urls SET role = 'redo' WHERE `+members, group); err != nil {
		return err
	}
	return tx.redo(ctx, members, group)
}

// redo queues the finished pages that meet an SQL condition, so that their next capture replaces the last.
func (tx *Tx) redo(ctx context.Context, condition string, args ...any) error {
	outcomes, err := tx.countBy(context.WithoutCancel(ctx), "outcome", `outcome IS NOT NULL AND `+condition, args...)
	if err != nil {
		return err
	}
	for outcome, pages := range outcomes {
		if err := tx.addToTotal(ctx, archive.Outcome(outcome), -pages); err != nil {
			return err
		}
	}
	err = tx.exec(ctx, `UPDATE frontier_urls SET outcome = NULL, known = NULL, version = version - 1 WHERE `+condition, args...)
	if err != nil {
		return err
	}
	return tx.requeue(ctx, condition, args...)
}

// addToTotal changes the number of pages that are done with an outcome.
func (tx *Tx) addToTotal(ctx context.Context, outcome archive.Outcome, change int) error {
	tx.outcomes[outcome] += change
	if tx.outcomes[outcome] == 0 {
		delete(tx.outcomes, outcome)
	}
	return tx.exec(ctx, `REPLACE INTO frontier_totals VALUES (?, ?)`, string(outcome), tx.outcomes[outcome])
}
