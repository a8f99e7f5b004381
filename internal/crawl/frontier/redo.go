package frontier

import (
	"context"

	"github.com/copal-archive/copal/archive"
)

// Disprove queues anew the pages that went classic as members of a routing group. Finish does so with any that come later.
func (tx *Tx) Disprove(ctx context.Context, group string) error {
	tx.disproved[group] = true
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
	outcomes := map[string]int{}
	err := tx.counts(context.WithoutCancel(ctx), func(outcome string, pages int) { outcomes[outcome] = pages },
		`SELECT outcome, count(*) FROM frontier_urls WHERE outcome IS NOT NULL AND `+condition+` GROUP BY outcome`, args...)
	if err != nil {
		return err
	}
	for outcome, pages := range outcomes {
		if err := tx.count(ctx, archive.Outcome(outcome), -pages); err != nil {
			return err
		}
	}
	err = tx.exec(ctx, `UPDATE frontier_urls SET outcome = NULL, known = NULL, version = version - 1 WHERE `+condition, args...)
	if err != nil {
		return err
	}
	return tx.requeue(ctx, condition, args...)
}

// count changes the number of pages that are done with an outcome.
func (tx *Tx) count(ctx context.Context, outcome archive.Outcome, change int) error {
	if tx.outcomes[outcome] += change; tx.outcomes[outcome] == 0 {
		delete(tx.outcomes, outcome)
	}
	return tx.exec(ctx, `REPLACE INTO frontier_totals VALUES (?, ?)`, string(outcome), tx.outcomes[outcome])
}
