package coordinator

import (
	"context"
	"math"
	"time"

	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// pagesAllowed is how many more URLs the limits allow to start.
func (c *coordinator) pagesAllowed() int {
	switch limit := c.cfg.Limit; {
	case c.draining, limit.reachedBy(frontier.Usage{Bytes: c.bytes, Seconds: time.Since(c.began).Seconds()}):
		return 0
	case limit.Pages > 0 && !c.onlyAlternates:
		return limit.Pages - (c.done - c.doneBefore) + c.retries
	}
	return math.MaxInt
}

// checkPageLimit keeps a crawl that has all its pages going for their alternates.
func (c *coordinator) checkPageLimit(ctx context.Context, tx *frontier.Tx) (err error) {
	c.onlyAlternates = false
	if c.cfg.Limit.reachedBy(frontier.Usage{Pages: c.done - c.doneBefore - c.retries}) {
		c.onlyAlternates, err = tx.HasAlternates(ctx, "")
	}
	return err
}

// An allowance is what a host may start.
type allowance int

const (
	allowNothing allowance = iota
	allowAlternates
	allowPages
)

// allowanceOf holds back a host that is paused, has reached a limit, or will with the pages that are running.
func (c *coordinator) allowanceOf(ctx context.Context, tx *frontier.Tx, host string) (allowance, error) {
	if len(c.paused) > 0 {
		if u, err := weburl.Parse("http://" + host); err == nil && c.paused[u.Site()] != "" {
			return allowNothing, nil
		}
	}
	hasAllPages := c.onlyAlternates
	if c.cfg.HostLimit != (Limits{}) {
		usage, err := tx.Usage(ctx, host)
		if err != nil || c.cfg.HostLimit.reachedBy(frontier.Usage{Bytes: usage.Bytes, Seconds: usage.Seconds}) {
			return allowNothing, err
		}
		hasAllPages = hasAllPages || c.cfg.HostLimit.reachedBy(frontier.Usage{Pages: usage.Pages + c.hosts.Running(host)})
	}
	if !hasAllPages {
		return allowPages, nil
	}
	if found, err := tx.HasAlternates(ctx, host); err != nil || !found {
		return allowNothing, err
	}
	return allowAlternates, nil
}

// leaseOn takes the next URL that a host is allowed.
func (c *coordinator) leaseOn(ctx context.Context, tx *frontier.Tx, host string, allowed allowance) (frontier.Lease, error) {
	if allowed == allowAlternates {
		return tx.LeaseAlternate(ctx, host)
	}
	return tx.Lease(ctx, host, c.hosts.Started(host), c.hosts.Running(host) > 0)
}
