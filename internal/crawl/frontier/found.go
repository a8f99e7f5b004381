package frontier

import (
	"context"
	"database/sql"
	"time"

	"github.com/copal-archive/copal/archive"
)

// A Found is a page that a crawl knows of.
type Found struct {
	URL      string
	Depth    int
	Outcome  archive.Outcome // if it is done
	Omission Omission        // if it is not
	Visited  time.Time       // when it was last asked for; before 1971 if never
}

var omissionOf = map[string]Omission{
	"queued": StillQueued, "aside": StillQueued, "leased": StillQueued, "excluded": Excluded, "cut": CutAsTrap, "variant": Variant,
}

// EachFound shows every page of the crawl in dir to each, which may end that with an error.
func EachFound(ctx context.Context, dir string, each func(Found) error) error {
	scan := func(rows *sql.Rows) error {
		var page Found
		var state string
		var visited int64
		if err := rows.Scan(&page.URL, &page.Depth, &state, &page.Outcome, &visited); err != nil {
			return err
		}
		page.Omission, page.Visited = omissionOf[state], time.UnixMilli(visited)
		return each(page)
	}
	err := read(ctx, dir, `SELECT coalesce(url, key), depth, state, iif(state = 'done', coalesce(outcome, ''), ''), visited FROM frontier_urls
		WHERE state NOT IN ('covered', 'withdrawn') AND coalesce(role, '') NOT IN ('index', 'alternate') ORDER BY id`, scan)
	if err != nil {
		return err
	}
	return readSince(ctx, dir, settingsVersion,
		`SELECT key, 1, 'excluded', '', 0 FROM frontier_excluded WHERE key NOT IN (SELECT key FROM frontier_urls)`, scan)
}
