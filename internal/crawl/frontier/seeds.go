package frontier

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/copal-archive/copal/internal/crawl/scope"
)

// Seeds land all over the indexes, and a commit writes every page that was touched. So a batch
// is large, though over in seconds for the database's other writers, and its pages stay in memory.
const (
	seedBatch    = 100_000
	seedCacheKiB = 128 << 10
)

// AddSeeds gives each seed its scope, or else one of the given kind, on top of any that it has. It stops at the first error.
func (f *Frontier) AddSeeds(ctx context.Context, seeds iter.Seq2[scope.Seed, error], kind scope.Kind) (err error) {
	var usual int
	if err := f.tx.row(ctx, `PRAGMA cache_size`).Scan(&usual); err != nil {
		return fmt.Errorf("adding seeds: %w", err)
	}
	defer func() {
		restoreErr := f.setCache(ctx, usual)
		err = errors.Join(err, restoreErr)
	}()
	if err := f.setCache(ctx, -seedCacheKiB); err != nil {
		return err
	}
	var batch []scope.Seed
	for seed, err := range seeds {
		if err != nil {
			return fmt.Errorf("reading the seeds: %w", err)
		}
		batch = append(batch, seed)
		if len(batch) < seedBatch {
			continue
		}
		if err := f.addSeedBatch(ctx, batch, kind); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		batch = batch[:0]
	}
	return f.addSeedBatch(ctx, batch, kind)
}

// setCache takes SQLite's measure: pages or, if negative, KiB.
func (f *Frontier) setCache(ctx context.Context, size int) error {
	_, err := f.tx.conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprint("PRAGMA cache_size = ", size))
	return err
}

func (f *Frontier) addSeedBatch(ctx context.Context, batch []scope.Seed, kind scope.Kind) error {
	return f.Update(ctx, func(tx *Tx) error {
		for _, seed := range batch {
			if err := tx.addURL(ctx, seed.URL, path{scope: seed.Scope(kind)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// HasSeeds reports whether any run has given the crawl a seed.
func (f *Frontier) HasSeeds(ctx context.Context) (has bool, err error) {
	if err := f.tx.row(ctx, `SELECT EXISTS (SELECT 1 FROM frontier_urls)`).Scan(&has); err != nil {
		return false, fmt.Errorf("looking for stored seeds: %w", err)
	}
	return has, nil
}
