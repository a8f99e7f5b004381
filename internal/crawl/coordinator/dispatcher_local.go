package coordinator

import (
	"cmp"
	"context"
	"sync"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/net/hostlimit"
)

// A fast crawl leases several pages for each that may be fetched at once. A page's turn on its host
// then ends with its last response, while the page still waits for the disk and for the frontier.
const (
	leasesAhead            = 4
	minPerHostToLeaseAhead = 4 // and no delay
)

// A localDispatcher runs tasks in this process. A classic page costs little more than its trip through Redis would.
type localDispatcher struct {
	capture  Capture
	tasks    chan task
	finished chan taskResult
	runners  sync.WaitGroup

	ctx  context.Context // ends at the first error of a capture
	stop context.CancelCauseFunc

	perHost   int // 0 for no limit
	hostSlots hostlimit.Limiter
	slots     chan struct{} // a semaphore over all hosts
	slowdowns slowdowns
	silent    *silentPages
}

type localLimits struct {
	tasks    int // that may be out at once
	fetching int // of those, that make requests at once
	perHost  int // of those, on one host; 0 for no limit

	silent *silentPages // if set, such pages do not count as fetching
}

// startLocalDispatcher returns one that runs until close is called.
func startLocalDispatcher(ctx context.Context, capturePage Capture, limits localLimits) *localDispatcher {
	d := &localDispatcher{
		capture:  capturePage,
		tasks:    make(chan task, limits.tasks),
		finished: make(chan taskResult, limits.tasks),
		perHost:  limits.perHost,
		silent:   limits.silent,
		slots:    make(chan struct{}, limits.fetching),
	}
	d.ctx, d.stop = context.WithCancelCause(ctx)
	for range limits.tasks {
		d.runners.Go(d.runTasks)
	}
	return d
}

// close waits for the tasks that have been sent, and returns why they were cut short, if they were.
func (d *localDispatcher) close() error {
	close(d.tasks)
	d.runners.Wait()
	close(d.finished)
	defer d.stop(nil)
	return context.Cause(d.ctx)
}

func (d *localDispatcher) send(_ context.Context, tasks []task) error {
	for _, t := range tasks {
		d.tasks <- t
	}
	return nil
}

func (d *localDispatcher) results() <-chan taskResult { return d.finished }

func (d *localDispatcher) acknowledge(_ context.Context, results []taskResult) error {
	for _, result := range results {
		if result.slowedHost != "" {
			d.slowdowns.markStored(result.slowedHost)
		}
	}
	return nil
}

func (*localDispatcher) checkWorkers(context.Context) error { return nil }
func (*localDispatcher) setFlush(bool)                      {}

func (d *localDispatcher) runTasks() {
	for t := range d.tasks {
		result, err := d.run(t)
		if err != nil {
			d.stop(err)
			continue
		}
		d.finished <- result
	}
}

func (d *localDispatcher) run(t task) (taskResult, error) {
	storedBefore := d.slowdowns.addPage(t.host)
	defer d.slowdowns.removePage(t.host)
	releaseHost, releaseSlot, err := d.acquire(t.host)
	if err != nil {
		return taskResult{}, err
	}
	defer releaseHost()
	defer releaseSlot()
	if err := d.ctx.Err(); err != nil {
		return taskResult{}, err
	}

	result := taskResult{Result: cluster.Result{TaskID: t.ID, Reply: new(cluster.Reply)}}
	if d.slowdowns.count(t.host) > storedBefore {
		result.notStarted = true
		return result, nil
	}
	t.Request.OnFetched = func(r *capture.Result) {
		if d.perHost > 0 && asksToSlowDown(r) {
			result.slowedHost = t.host
			d.slowdowns.add(t.host)
		}
		releaseSlot()
		releaseHost()
	}
	if d.silent != nil {
		t.Request.OnSilence = func() func() {
			releaseSlot()
			return d.silent.add()
		}
	}
	captured, err := d.capture(d.ctx, t.Request)
	if err != nil {
		return taskResult{}, err
	}
	result.Reply.Result = *captured
	return result, nil
}

// acquire waits for a slot on the host, and then for one of all. Releasing either again does nothing.
func (d *localDispatcher) acquire(host string) (releaseHost, releaseSlot func(), err error) {
	releaseHost = func() {}
	if d.perHost > 0 {
		if releaseHost, err = d.hostSlots.Acquire(d.ctx, host, d.perHost); err != nil {
			return nil, nil, err
		}
	}
	d.slots <- struct{}{} // those ahead end with d.ctx
	return sync.OnceFunc(releaseHost), sync.OnceFunc(func() { <-d.slots }), nil
}

func (c *coordinator) crawlInProcess(ctx context.Context, capturePage Capture) error {
	limits := localLimits{
		tasks: c.cfg.politeness().Slots + c.silent.most, fetching: c.cfg.Concurrency, perHost: c.cfg.PerHost,
		silent: c.silent,
	}
	d := startLocalDispatcher(ctx, capturePage, limits)
	err := c.loop(d.ctx, d)
	d.stop(nil)
	_ = d.close() // the loop has returned the cause, if there was one
	finishErr := c.finishRun(context.WithoutCancel(ctx), receiveReady(d.finished, nil))
	return cmp.Or(err, finishErr)
}
