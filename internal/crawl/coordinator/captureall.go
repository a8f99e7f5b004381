package coordinator

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/scope"
)

// CaptureAll captures each distinct seed in this process, as the seeds are read. There is no frontier: it follows
// no link, tries no page again and waits for no host. It calls onPage for each page, one call at a time.
func CaptureAll(
	ctx context.Context, seeds iter.Seq2[scope.Seed, error], capturePage Capture, concurrency int, onPage func(*archive.Page),
) error {
	d := startLocalDispatcher(ctx, capturePage, localLimits{tasks: concurrency, fetching: concurrency})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for result := range d.results() {
			onPage(&result.Reply.Page)
		}
	})
	seedErr := sendSeeds(d.ctx, d, seeds)
	captureErr := d.close()
	reporting.Wait()
	return cmp.Or(ctx.Err(), captureErr, seedErr)
}

func sendSeeds(ctx context.Context, d dispatcher, seeds iter.Seq2[scope.Seed, error]) error {
	sent := map[string]bool{}
	for seed, err := range seeds {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		url := seed.URL.WithFragment()
		if sent[seed.URL.WithRoute()] {
			continue
		}
		sent[seed.URL.WithRoute()] = true
		page := cluster.Assignment{ID: url, Request: capture.Request{URL: url, Seed: true, Alone: true}}
		if err := d.send(ctx, []task{{Assignment: page}}); err != nil {
			return err
		}
	}
	return nil
}
