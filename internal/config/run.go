package config

import (
	"cmp"
	"context"
	"log/slog"
	"maps"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/crawl/scope"
)

// RunOptions are what a run needs besides its settings.
type RunOptions struct {
	Log        *slog.Logger
	OnPage     func(*archive.Page, coordinator.Progress)
	OnStatus   func(coordinator.Status) // is called about once a second
	OnFile     func(location string)    // as in archive.Options
	Watch      func(capture.Progress)
	OnBadSeed  func(error)
	OnReopened func(pages int, why string) // is called at the start, for what earlier runs have left
	Drain      <-chan struct{}             // once closed, no more pages start, and the run ends with those in flight
	Browser    *capture.Capturer           // whose Chrome is to be shared, if any

	Untrusted bool // the seeds are not the operator's, so none may be a private address
	Single    bool // the seeds are a curator's single pages: they go ahead of crawls, and are captured again each time
}

// Run works until the crawl is finished, drained or ctx ends. Another Run goes on from there.
func (c *Crawl) Run(ctx context.Context, run RunOptions) (progress coordinator.Progress, err error) {
	options, err := c.Options(c.Mode, run.Log)
	if err != nil {
		return progress, err
	}
	maps.Copy(options.Archive.Info, c.Metadata)
	options.Archive.Store, options.Archive.LazyIndex, options.Watch = c.Store, true, run.Watch
	seeds, err := c.Open(run.OnBadSeed)
	if err != nil {
		return progress, err
	}
	seeds, stopReading := c.Describe(options.Archive.Info, seeds)
	defer stopReading()
	c.describeRules(options.Archive.Info)
	options.Archive.OnFile = run.OnFile
	cfg := c.coordinatorConfig()
	cfg.Log, cfg.OnPage, cfg.OnStatus, cfg.Drain, cfg.Single = run.Log, run.OnPage, run.OnStatus, run.Drain, run.Single
	cfg.Page, cfg.OnReopened = coordinator.PageLimitsOf(options), run.OnReopened
	cfg.SharesPool = run.Browser != nil
	var trusted []string
	if !run.Untrusted {
		trusted = c.TrustedURLs()
	}
	if c.Redis != "" {
		if cfg.Cluster, err = cluster.NewCrawlConfig(options, trusted); err != nil {
			return progress, UsageError{err}
		}
	}
	if c.Idle() {
		options.Mode = capture.Classic // it needs no Chrome
	}
	capturer, err := cmp.Or(run.Browser, new(capture.Capturer)).OpenSharingBrowser(ctx, c.Output, options)
	if err != nil {
		return progress, err
	}
	defer func() { err = cmp.Or(err, capturer.Close()) }()
	if err := capturer.Trust(ctx, trusted...); err != nil {
		return progress, err
	}
	if !c.Idle() {
		cfg.Concurrency = capturer.Concurrency("")
	}
	if c.PoliteBy == "ip" {
		cfg.Resolve = capturer.Address
	}
	return coordinator.Run(ctx, capturer.Collection(), seeds, capturer.Capture, cfg)
}

// OfSinglePages returns the crawl that captures just these pages, as `copal capture` does.
func OfSinglePages(seeds Seeds, mode capture.Mode, page Page, where Cluster, output string) *Crawl {
	const all = 1 << 20
	return &Crawl{Seeds: seeds, Mode: mode, Page: page, Cluster: where, Output: output, Scope: scope.Page, PerHost: all}
}
