package frontier

import (
	"context"
	"database/sql"
	"strings"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// An Omission is a kind of URL that a crawl has left out on purpose.
type Omission string

// The omissions.
const (
	StillQueued Omission = "queued"   // a limit or a stop has left it
	AtDepth     Omission = "depth"    // it is captured, but its links are not followed
	Excluded    Omission = "excluded" // by a pattern
	CutAsTrap   Omission = "trap"
	Variant     Omission = "variant"
)

// LeftOut counts the URLs of one Omission.
type LeftOut struct {
	Why      Omission
	URLs     int
	Examples []string
}

// noteExcluded remembers a link that only an exclusion keeps out of the crawl.
func (tx *Tx) noteExcluded(ctx context.Context, u *weburl.URL, p path) error {
	if p.role != "" || !tx.options.Policy.OnlyExcludes(p.scope, u, p.depth) {
		return nil
	}
	return tx.exec(ctx, `INSERT OR IGNORE INTO frontier_excluded VALUES (?)`, tx.options.Canon.Key(u))
}

// excludeQueued drops the excluded URLs now, so that none is counted as queued until its turn.
func (tx *Tx) excludeQueued(ctx context.Context) error {
	const query = `SELECT coalesce(url, key), id FROM frontier_urls
		WHERE id > ? AND +state = 'queued' AND depth BETWEEN 1 AND ? ORDER BY id LIMIT 1000`
	for after, more := 0, len(tx.options.Policy.Exclude) > 0; more; {
		urls := map[int]string{}
		if err := tx.queryCounts(ctx, func(url string, id int) { urls[id], after = url, id }, query, after, tx.options.Depth); err != nil {
			return err
		}
		for id, url := range urls {
			u, err := weburl.Parse(url)
			if err != nil || !tx.options.Policy.Excludes(u) {
				continue
			}
			tx.options.OnQueue(scope.HostOf(u), -1)
			if err := tx.exec(ctx, `UPDATE frontier_urls SET state = 'excluded' WHERE id = ?`, id); err != nil {
				return err
			}
		}
		more = len(urls) > 0
	}
	return nil
}

// Omissions returns what the crawl in dir has left out.
func Omissions(ctx context.Context, dir string) (all []LeftOut, err error) {
	const pages = `SELECT key FROM frontier_urls WHERE coalesce(role, '') NOT IN ('index', 'alternate') AND `
	for _, kind := range []struct {
		why   Omission
		since int
		keys  string
	}{
		{StillQueued, 1, pages + `state IN ('queued', 'aside') AND outcome IS NULL`},
		{AtDepth, 1, pages + `id IN (SELECT url FROM frontier_reach WHERE due) AND state = 'done'`},
		{Excluded, settingsVersion, pages + `state = 'excluded' UNION SELECT key FROM frontier_excluded
			WHERE key NOT IN (SELECT key FROM frontier_urls WHERE state = 'done')`},
		{CutAsTrap, 1, pages + `state = 'cut'`},
		{Variant, 1, pages + `state = 'variant'`},
	} {
		query := `SELECT (SELECT count(*) FROM (` + kind.keys + `)), group_concat(key, char(10)) FROM (` + kind.keys + ` LIMIT 3) HAVING count(*)`
		err := readSince(ctx, dir, kind.since, query, func(rows *sql.Rows) error {
			found, examples := LeftOut{Why: kind.why}, ""
			err := rows.Scan(&found.URLs, &examples)
			found.Examples = strings.Split(examples, "\n")
			all = append(all, found)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
