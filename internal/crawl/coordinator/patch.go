package coordinator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/scope"
)

// ErrNoRules means that a collection has no crawl, or one that does not say what it ran with.
var ErrNoRules = errors.New("the collection has no crawl whose rules are known")

// Rules are the parts of a Config that decide which pages a crawl captures. The frontier keeps those of the last run as JSON.
type Rules struct {
	Depth            int
	Policy           scope.Policy
	Canon            scope.Canon
	NotTraps         []*regexp.Regexp
	Allowed          []*regexp.Regexp
	Sitemaps, Robots bool
	AllVariants      bool
	ObeyHints        bool
	Limit, HostLimit Limits
	Page             PageLimits
}

// Rules returns those of cfg.
func (cfg Config) Rules() *Rules {
	return &Rules{
		Depth: cfg.Depth, Policy: cfg.Policy, Canon: cfg.Canon, NotTraps: cfg.NotTraps, Allowed: cfg.Allowed, Sitemaps: cfg.Sitemaps,
		Robots: cfg.Robots, AllVariants: cfg.AllVariants, ObeyHints: cfg.ObeyHints, Limit: cfg.Limit, HostLimit: cfg.HostLimit, Page: cfg.Page,
	}
}

func (r *Rules) config() Config {
	return Config{
		Depth: r.Depth, Policy: r.Policy, Canon: r.Canon, NotTraps: r.NotTraps, Allowed: r.Allowed, Sitemaps: r.Sitemaps,
		Robots: r.Robots, AllVariants: r.AllVariants, ObeyHints: r.ObeyHints, Limit: r.Limit, HostLimit: r.HostLimit,
	}
}

// StoredRules returns those that the crawl in dir last ran with, or ErrNoRules.
func StoredRules(ctx context.Context, dir string) (*Rules, error) {
	stored, err := frontier.Settings(ctx, dir)
	if err != nil {
		return nil, err
	}
	if stored == "" {
		return nil, ErrNoRules
	}
	rules := new(Rules)
	if err := json.Unmarshal([]byte(stored), rules); err != nil {
		return nil, fmt.Errorf("reading the rules of the crawl in %s: %w", dir, err)
	}
	return rules, nil
}

// A Patch is a run of a collection's crawl that leaves its queue alone. It captures some failed or blocked
// pages again, and the new pages that they lead to. It also counts each page by its present verdict.
type Patch struct {
	Rules   *Rules                   // the stored ones, if nil
	Retry   func(*archive.Page) bool // none, if nil
	Revised []string                 // the URLs of pages that may be complete no more

	PerHost, Concurrency int
	Delay                time.Duration
	OnPage               func(*archive.Page)
}

// Run returns the crawl's counts afterwards.
func (p Patch) Run(ctx context.Context, collection *archive.Collection, capturePage Capture) (_ Progress, err error) {
	if p.Rules == nil {
		if p.Rules, err = StoredRules(ctx, collection.Dir()); err != nil {
			return Progress{}, err
		}
	}
	cfg := p.Rules.config()
	cfg.patch, cfg.PerHost, cfg.Concurrency, cfg.Delay = &p, p.PerHost, p.Concurrency, p.Delay
	cfg.NoBrowser = true // so that it runs in this process
	cfg.OnPage = func(page *archive.Page, _ Progress) { p.OnPage(page) }
	return Run(ctx, collection, nil, capturePage, cfg)
}

// noteStart marks the crawl as running. A patch only sets the queue aside.
func (c *coordinator) noteStart(ctx context.Context, tx *frontier.Tx) error {
	if c.cfg.patch != nil {
		return tx.SetQueueAside(ctx)
	}
	return tx.SetEnding(ctx, frontier.Unfinished)
}

func (c *coordinator) noteEnd(ctx context.Context, tx *frontier.Tx) (err error) {
	if c.cfg.patch != nil {
		return tx.RestoreQueue(ctx)
	}
	if c.unread, err = tx.CountUnread(ctx); err != nil {
		return err
	}
	switch hasPages, err := tx.HasQueuedPages(ctx); {
	case err != nil:
		return err
	case !c.cfg.Recrawl || !hasPages:
		return tx.SetEnding(ctx, frontier.Finished)
	case c.pagesAllowed() <= 0 || c.onlyAlternates:
		return tx.SetEnding(ctx, frontier.RecrawlAtLimit)
	}
	return tx.SetEnding(ctx, frontier.RecrawlLeftHosts)
}
