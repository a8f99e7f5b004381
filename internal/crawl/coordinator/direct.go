package coordinator

import (
	"cmp"
	"context"
	"sync"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
)

// A crawl in a hurry leases this many pages for each that may be fetched at once. A page's turn on
// its host then ends with its last answer, while it goes on to wait for the disk and for the frontier.
const (
	leasesAhead            = 4
	minPerHostToLeaseAhead = 4 // at least, and no delay
)

// localDispatcher is the carrier for a classic crawl on one machine. A classic page costs little
// more than its trip through Redis would, and there is no other worker to give it to.
type localDispatcher struct {
	capture  Capture
	tasks    chan task
	arrivals chan taskResult

	perHost  int
	fetching chan struct{} // a semaphore, over all hosts
	mu       sync.Mutex
	gates    map[string]*gate // by host
}

// A gate holds a host's leased pages to its limit, and lasts while it has any. When one meets with
// trouble, those that were leased before the schedule heard of it go back, for the schedule to decide.
type gate struct {
	fetching          chan struct{}
	pages             int
	troubles, unheard int
}

func (d *localDispatcher) send(_ context.Context, tasks []task) error {
	for _, t := range tasks {
		d.tasks <- t // no more are out than it has room for
	}
	return nil
}

func (d *localDispatcher) acknowledge(_ context.Context, arrivals []taskResult) error {
	for _, a := range arrivals {
		if a.troubledHost != "" {
			d.atGate(a.troubledHost, func(g *gate) { g.unheard-- })
		}
	}
	return nil
}

func (*localDispatcher) checkWorkers(context.Context) error { return nil }

func (c *coordinator) crawlDirectly(ctx context.Context, take Capture) error {

	d := &localDispatcher{
		capture: take, tasks: make(chan task, c.hosts.Slots()), arrivals: make(chan taskResult, c.hosts.Slots()),
		perHost: c.cfg.PerHost, fetching: make(chan struct{}, c.cfg.Concurrency), gates: map[string]*gate{},
	}
	working, stop := context.WithCancelCause(ctx)
	var fetchers sync.WaitGroup
	for range c.hosts.Slots() {
		fetchers.Go(func() {
			for t := range d.tasks {
				if a, err := d.take(working, t); err != nil {
					stop(err)
				} else {
					d.arrivals <- a
				}
			}
		})
	}
	err := c.loop(working, d, d.arrivals)
	stop(nil)
	close(d.tasks)
	fetchers.Wait()
	return cmp.Or(err, c.finishRun(context.WithoutCancel(ctx), receiveAll(d.arrivals, nil)))
}

func (d *localDispatcher) take(ctx context.Context, t task) (a taskResult, _ error) {
	var troubles int
	g := d.atGate(t.host, func(g *gate) { g.pages, troubles = g.pages+1, g.troubles-g.unheard })
	defer d.atGate(t.host, func(g *gate) { g.pages-- })
	g.fetching <- struct{}{} // those ahead have deadlines
	d.fetching <- struct{}{}
	leave := sync.OnceFunc(func() { <-d.fetching; <-g.fetching })
	defer leave()

	a = taskResult{taskID: t.id, reply: new(cluster.Reply)}
	if d.atGate(t.host, func(g *gate) { a.reply.Unstarted = g.troubles > troubles }); a.reply.Unstarted || ctx.Err() != nil {
		return a, ctx.Err()
	}
	t.request.OnFetched = func(r *capture.Result) {
		if r.Throttled || r.Retry || r.CrawlDelay > 0 || r.SessionLost != "" {
			a.troubledHost = t.host
			d.atGate(t.host, func(g *gate) { g.troubles, g.unheard = g.troubles+1, g.unheard+1 })
		}
		leave()
	}
	result, err := d.capture(ctx, t.request)
	if err == nil {
		a.reply.Result = *result
	}
	return a, err
}

func (d *localDispatcher) atGate(host string, do func(*gate)) *gate {
	d.mu.Lock()
	defer d.mu.Unlock()
	g := d.gates[host]
	if g == nil {
		g = &gate{fetching: make(chan struct{}, d.perHost)}
		d.gates[host] = g
	}
	if do(g); g.pages+g.unheard == 0 {
		delete(d.gates, host)
	}
	return g
}
