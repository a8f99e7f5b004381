package frontier

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

// A Trap is a URL pattern, or a template of variants, that was cut.
type Trap struct {
	Pattern  string   `json:"pattern"`
	Cut      int      `json:"cut"` // URLs that were found and not captured
	Examples []string `json:"examples"`
}

// A SeedTotal says what has come of one seed.
type SeedTotal struct {
	URL      string                  `json:"url"`
	Outcomes map[archive.Outcome]int `json:"outcomes"`
	Queued   int                     `json:"queued"`
	Bytes    int64                   `json:"bytes"`
}

// read runs a query on the frontier in dir, also while a crawl writes to it. Where there is no crawl, there are no rows.
func read(ctx context.Context, dir, query string, each func(*sql.Rows) error) error {
	return readSince(ctx, dir, 1, query, each)
}

// readSince is read for a query that has no rows in a frontier that is older than a version.
func readSince(ctx context.Context, dir string, since int, query string, each func(*sql.Rows) error) error {
	db, err := sqlitedb.OpenReadOnly(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer db.Close()
	if version, err := sqlitedb.Version(db, part, len(migrations)); err != nil || version < since {
		return err
	}
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Traps returns those of the crawl in dir, the largest first.
func Traps(ctx context.Context, dir string) ([]Trap, error) { return cutFamilies(ctx, dir, "cut") }

// Variants returns the templates that were cut in the crawl in dir, the largest first.
func Variants(ctx context.Context, dir string) ([]Trap, error) {
	return cutFamilies(ctx, dir, "variant")
}

func cutFamilies(ctx context.Context, dir, state string) (traps []Trap, err error) {
	err = read(ctx, dir, `
		SELECT suspect, count(*), group_concat(iif(n <= 3, key, NULL), char(10))
		FROM (SELECT suspect, key, row_number() OVER (PARTITION BY suspect ORDER BY id) AS n FROM frontier_urls WHERE state = '`+state+`')
		GROUP BY suspect ORDER BY 2 DESC, 1`, func(rows *sql.Rows) error {
		var trap Trap
		var examples string
		err := rows.Scan(&trap.Pattern, &trap.Cut, &examples)
		trap.Examples = strings.Split(examples, "\n")
		traps = append(traps, trap)
		return err
	})
	return traps, err
}

// SeedTotals calls each for every seed of the crawl in dir, in the order they were given.
// A page that several seeds lead to counts for the first.
func SeedTotals(ctx context.Context, dir string, each func(SeedTotal)) error {
	var total SeedTotal
	err := read(ctx, dir, `
		SELECT coalesce(s.url, s.key), t.outcome, t.pages, t.bytes FROM (
			SELECT coalesce(seed, id) AS seed, iif(state = 'done', outcome, '') AS outcome, count(*) AS pages, sum(bytes) AS bytes
			FROM frontier_urls WHERE state IN ('done', 'queued', 'aside', 'leased') AND coalesce(role, '') NOT IN ('index', 'alternate')
			GROUP BY 1, 2
		) t JOIN frontier_urls s ON s.id = t.seed ORDER BY t.seed`, func(rows *sql.Rows) error {
		var (
			url     string
			outcome archive.Outcome
			pages   int
			bytes   int64
		)
		if err := rows.Scan(&url, &outcome, &pages, &bytes); err != nil {
			return err
		}
		if url != total.URL {
			if total.URL != "" {
				each(total)
			}
			total = SeedTotal{URL: url, Outcomes: map[archive.Outcome]int{}}
		}
		total.Bytes += bytes
		if outcome == "" {
			total.Queued = pages
		} else {
			total.Outcomes[outcome] = pages
		}
		return nil
	})
	if err == nil && total.URL != "" {
		each(total)
	}
	return err
}

// Suspects returns the URL patterns of the crawl in dir whose latest pages had nothing new, and that are not cut yet.
func Suspects(ctx context.Context, dir string) (patterns []string, err error) {
	const query = `SELECT pattern FROM frontier_families WHERE barren >= 8 AND pattern NOT GLOB '*/[*][*]' ORDER BY barren DESC LIMIT 20`
	err = read(ctx, dir, query, func(rows *sql.Rows) error {
		patterns = append(patterns, "")
		return rows.Scan(&patterns[len(patterns)-1])
	})
	return patterns, err
}
