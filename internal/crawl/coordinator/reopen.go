package coordinator

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
)

// reopen queues what earlier runs have passed over, if its reason may no longer hold. The run's rules
// are stored only afterwards, so that a kill in between loses no change of them.
func (c *coordinator) reopen(ctx context.Context) error {
	if patch := c.cfg.patch; patch != nil {
		isRetried := func(page *archive.Page) bool {
			return page.Outcome.LacksPage() && patch.Retry != nil && patch.Retry(page)
		}
		return c.reviseVerdicts(ctx, true, reason{"a patch", frontier.Incomplete, isRetried})
	}
	last, err := StoredRules(ctx, c.dir)
	if errors.Is(err, ErrNoRules) { // so any limit may have been raised
		last, err = &Rules{Robots: true, Sitemaps: true}, nil
	}
	if err != nil {
		return err
	}
	if err := c.retakeLostPages(ctx); err != nil {
		return err
	}
	if err := c.reviseVerdicts(ctx, true, slices.Concat(c.cfg.TryAgain.reasons(), c.cfg.reasonsSince(last))...); err != nil {
		return err
	}
	err = c.frontier.Update(ctx, func(tx *frontier.Tx) error {
		if err := c.reopenLists(ctx, tx, last); err != nil {
			return err
		}
		rules, _ := json.Marshal(c.cfg.Rules()) // numbers, strings and patterns always encode
		return tx.SetSettings(ctx, string(rules))
	})
	for _, why := range slices.Sorted(maps.Keys(c.reopened)) {
		if c.reopened[why] > 0 && c.cfg.OnReopened != nil {
			c.cfg.OnReopened(c.reopened[why], why)
		}
	}
	return err
}

// reopenLists is for sitemaps and feeds, which have no page records.
func (c *coordinator) reopenLists(ctx context.Context, tx *frontier.Tx, last *Rules) (err error) {
	if len(c.cfg.TryAgain.reasons()) > 0 {
		if c.reopened["sitemaps or feeds that could not be read"], err = tx.RequeueUnread(ctx); err != nil {
			return err
		}
	}
	if last.Robots && !c.cfg.Robots {
		if c.reopened["sitemaps or feeds that were not fetched"], err = tx.RequeueUnasked(ctx); err != nil {
			return err
		}
	}
	if c.cfg.Sitemaps && !last.Sitemaps {
		seeds, err := tx.RequeueSeeds(ctx)
		c.reopened["seeds, for their sitemaps and feeds"] = seeds
		c.retries += seeds
		return err
	}
	return nil
}
