package main

import (
	"context"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/sys/metrics"
)

type workerCommand struct {
	Redis   string       `required:"" placeholder:"URL" env:"COPAL_REDIS" help:"The crawls' Redis: redis://, rediss:// or unix://."`
	MinFree config.Bytes `default:"1GB" placeholder:"SIZE" help:"Capture no pages while the temporary directory has less room than this (default: 1GB)."`
	config.Machine
	metricsFlag
}

func (*workerCommand) Help() string {
	return `Runs until it is stopped; SIGTERM lets it finish its pages first.
With --workers 0 it needs no Chrome, and serves only classic crawls. Example:

	copal worker --redis rediss://:PASSWORD@redis.example:6379 --metrics :9090`
}

func (c *workerCommand) Run(ctx context.Context, out *output, signals *signals) error {
	options := c.Options(out.log)
	if c.Idle() {
		options.Mode = capture.Classic
	}
	if err := options.Validate(); err != nil {
		return config.UsageErrorf("%w", err)
	}
	monitor, stop, err := c.startMetrics(ctx, out)
	if err != nil {
		return err
	}
	defer stop()
	out.say("Waiting for pages. Ctrl-C stops.")
	return cluster.Work(ctx, cluster.Config{
		Redis: c.Redis, Options: options, MinFree: int64(c.MinFree), Drain: signals.drainOnTerm(),
		OnPage: func(page *archive.Page) {
			out.page(page)
			monitor.Page(string(page.Outcome), page.Route, page.Seconds)
		},
		OnStatus: func(s cluster.Status) {
			monitor.Report(s.Trouble,
				metrics.Gauge{Name: "pages_running", Help: "Pages in flight.", Value: int64(s.Running)},
				metrics.Gauge{Name: "crawls", Help: "Crawls being worked for.", Value: int64(s.Crawls)},
				metrics.Gauge{Name: "files_unshipped", Help: "WARC files that are only on a worker.", Value: int64(s.PendingUploads)})
		},
	})
}
