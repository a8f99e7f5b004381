package frontier

import (
	"context"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// noteDoubtful remembers a page that did not get the login, with the link that was in doubt: its own, or a redirect's.
func (tx *Tx) noteDoubtful(ctx context.Context, lease Lease, page *archive.Page) error {
	if !page.Anonymous && page.Outcome != archive.Skipped {
		return nil
	}
	for _, problem := range page.Problems {
		if problem.Pattern != "" {
			return tx.exec(ctx, `REPLACE INTO frontier_doubtful VALUES (?, ?)`, lease.ID, problem.URL)
		}
	}
	return nil
}

// requeueAllowed has the doubtful pages that the operator now allows captured again.
func (tx *Tx) requeueAllowed(ctx context.Context) error {
	var allowed []int
	err := tx.queryCounts(ctx, func(link string, id int) {
		if u, err := weburl.Parse(link); err == nil && sideeffect.IsAllowed(tx.options.Allowed, u) {
			allowed = append(allowed, id)
		}
	}, `SELECT link, url FROM frontier_doubtful`)
	if err != nil {
		return err
	}
	for _, id := range allowed {
		if err := tx.redo(ctx, `id = ? AND state = 'done'`, id); err != nil {
			return err
		}
		if err := tx.exec(ctx, `DELETE FROM frontier_doubtful WHERE url = ?`, id); err != nil {
			return err
		}
	}
	return nil
}
