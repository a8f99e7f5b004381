package frontier

import (
	"context"

	"github.com/copal-archive/copal/internal/crawl/variants"
)

// maxCachedTemplates bounds those in memory, of all hosts together.
const maxCachedTemplates = 200_000

// A templateCache holds the templates of the hosts that were met lately.
type templateCache struct {
	hosts map[string]*cachedHost
	size  int
}

type cachedHost struct {
	*variants.Host
	size     int
	patterns int // of traps, that are stored; 0 until they are counted
}

func (tx *Tx) cachedHost(ctx context.Context, host string) (*cachedHost, error) {
	cache := &tx.templates
	if cache.hosts == nil || cache.size > maxCachedTemplates {
		*cache = templateCache{hosts: map[string]*cachedHost{}}
	}
	if cached := cache.hosts[host]; cached != nil {
		return cached, nil
	}
	stored, err := tx.loadTemplates(ctx, host)
	if err != nil {
		return nil, err
	}
	cache.hosts[host] = &cachedHost{Host: variants.NewHost(stored)}
	cache.size++
	return cache.hosts[host], nil
}

// withTemplates calls use with a host's templates, and stores those that it changes.
func (tx *Tx) withTemplates(ctx context.Context, host string, use func(*variants.Host)) error {
	cached, err := tx.cachedHost(ctx, host)
	if err != nil {
		return err
	}
	use(cached.Host)
	tx.templates.size += cached.Size() - cached.size
	cached.size = cached.Size()
	for _, t := range cached.TakeChanged() {
		err := tx.exec(ctx, `REPLACE INTO frontier_templates VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			host, t.Name, t.IsView, t.OfArticles, t.NamesPages, t.Samples, t.Restated, t.Marked, t.Bonus)
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) loadTemplates(ctx context.Context, host string) (stored []variants.Template, err error) {
	ctx = context.WithoutCancel(ctx)
	stmt, err := tx.prepare(ctx, `
		SELECT name, is_view, of_articles, names_pages, samples, restated, marked, bonus FROM frontier_templates WHERE host = ?`)
	if err != nil {
		return nil, err
	}
	rows, err := stmt.QueryContext(ctx, host)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var t variants.Template
		if err := rows.Scan(&t.Name, &t.IsView, &t.OfArticles, &t.NamesPages, &t.Samples, &t.Restated, &t.Marked, &t.Bonus); err != nil {
			return nil, err
		}
		stored = append(stored, t)
	}
	return stored, rows.Err()
}
