package frontier

import (
	"context"
	"database/sql"
)

// An alternate is a page's feed, or its form for programs. It waits in the queue as a page does, so that scope, robots.txt and
// politeness hold for it and it is fetched once. But it is a resource: no limit of pages counts it, or holds it back.

const queuedAlternates = `SELECT id FROM frontier_urls INDEXED BY frontier_alternates WHERE role = 'alternate' AND state = 'queued'`

// HasAlternates reports whether any are queued on a host or, for "", on any.
func (tx *Tx) HasAlternates(ctx context.Context, host string) (found bool, err error) {
	var row *sql.Row
	if host == "" {
		row = tx.row(ctx, `SELECT EXISTS (`+queuedAlternates+` AND depth <= ?)`, tx.options.Depth)
	} else {
		row = tx.row(ctx, `SELECT EXISTS (`+queuedAlternates+` AND host = ? AND depth <= ?)`, host, tx.options.Depth)
	}
	err = row.Scan(&found)
	return found, err
}

// LeaseAlternate is like Lease, for a host that HasAlternates and may have no more pages.
func (tx *Tx) LeaseAlternate(ctx context.Context, host string) (Lease, error) {
	lease, err := tx.lease(ctx, host, 0, false, `AND u.id = (`+queuedAlternates+` AND host = ?1 ORDER BY depth, id LIMIT 1)`)
	lease.OverLimit = true
	return lease, err
}

// Identify corrects the role of a leased URL, by whether it has turned out to be a resource.
func (tx *Tx) Identify(ctx context.Context, lease Lease, isResource bool) (Lease, error) {
	switch {
	case isResource && lease.Role == "":
		lease.Role = Alternate
	case !isResource && lease.Role == Alternate:
		lease.Role = ""
	default:
		return lease, nil
	}
	return lease, tx.exec(ctx, `UPDATE frontier_urls SET role = ? WHERE id = ?`, nullIfEqual(string(lease.Role), ""), lease.ID)
}

// MustBePage reports whether the URL is a page whatever it answers: if a person asked for it, or it has been counted as one.
// So is a feed's item, since feeds that lead to ever more feeds must meet a limit.
func (l Lease) MustBePage() bool {
	return l.Depth == 0 || l.Role == "" && (l.Version > 0 || l.refererRole == Alternate)
}

// finishAlternate counts its bytes and its time for its host, as those of any resource are.
func (tx *Tx) finishAlternate(ctx context.Context, lease Lease, result Result) error {
	if err := tx.exec(ctx, `UPDATE frontier_urls SET outcome = NULL WHERE id = ?`, lease.ID); err != nil {
		return err
	}
	return tx.addUsage(ctx, lease, false, result)
}
