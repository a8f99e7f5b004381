package coordinator

import (
	"cmp"
	"context"
	"maps"
	"math"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/politeness"
)

// A coordinator owns the frontier and the leases. Only one goroutine uses it.
type coordinator struct {
	cfg        Config
	collection *archive.Collection
	dir, name  string // of the frontier, and of the queue
	frontier   *frontier.Frontier
	hosts      *politeness.Schedule

	running           map[string]frontier.Lease // by task id
	moreLinks         bool                      // the frontier has more links to follow
	done, resultCount int                       // pages over resumes, and results in this run
	bytes             int64
	nextDue           time.Time // of a page that is to be taken again
	began             time.Time
	log               *crawlLog
	paused            map[string]string // why, by site
	workers           *workers

	nextTick time.Time
	diskFull error // of room on the disk
	draining bool
}

func newCoordinator(dir string, cfg Config) *coordinator {
	return &coordinator{
		cfg: cfg, dir: dir, began: time.Now(), hosts: politeness.New(cfg.politeness()), workers: newWorkers(),
		running: map[string]frontier.Lease{}, paused: map[string]string{},
	}
}

// loop is the crawl's loop. Results that arrive during one step make the batch of the next.
func (c *coordinator) loop(ctx context.Context, way dispatcher, arrivals <-chan taskResult) error {
	steady := context.WithoutCancel(ctx) // a step that has begun is carried through
	var results []taskResult
	for ctx.Err() == nil {
		if err := c.tick(steady, way); err != nil {
			return err
		}
		pages, tasks, err := c.step(ctx, results, true)
		if err != nil {
			return err
		}
		err = c.send(steady, way, tasks)
		c.reportPages(pages)
		if err == nil {
			err = way.acknowledge(steady, results)
		}
		if err != nil || c.finished() {
			return err
		}
		c.workers.askToFlush(c.exhausted())
		results = c.wait(ctx, arrivals)
	}
	pages, _, err := c.step(ctx, results, false) // they have been taken from the channel
	c.reportPages(pages)
	return cmp.Or(err, context.Cause(ctx))
}

// tick looks, once a beat, at what no result tells of.
func (c *coordinator) tick(ctx context.Context, way dispatcher) error {
	select {
	case <-c.cfg.Drain:
		c.draining, c.cfg.Drain = true, nil
	default:
	}
	if time.Now().Before(c.nextTick) {
		return nil
	}
	c.checkDisk()
	err := way.checkWorkers(ctx)
	c.reportStatus(err)
	c.nextTick = time.Now().Add(cluster.HeartbeatInterval)
	return err
}

func (c *coordinator) send(ctx context.Context, way dispatcher, tasks []task) error {
	err := way.send(ctx, tasks)
	now := time.Now()
	for _, t := range tasks {
		c.hosts.RestartDelay(c.running[t.id].Host, now) // from the real start, however long the commit took
	}
	return err
}

// wait returns when there is something to do, with the results that have come.
func (c *coordinator) wait(ctx context.Context, arrivals <-chan taskResult) (results []taskResult) {
	if !c.moreLinks {
		select {
		case result := <-arrivals:
			results = append(results, result)
		case found := <-c.hosts.Lookups():
			c.hosts.SetAddress(found)
		case <-time.After(time.Until(c.nextWake())):
		case <-c.cfg.Drain:
		case <-ctx.Done():
		}
	}
	return receiveAll(arrivals, results)
}

// nextWake returns when, at the latest, there is something to do without a result.
func (c *coordinator) nextWake() (at time.Time) {
	at = c.nextTick
	consider := func(other time.Time) {
		if !other.IsZero() && other.Before(at) {
			at = other
		}
	}
	if c.freeSlots() > 0 {
		rested, _ := c.hosts.NextWake()
		consider(rested)
		consider(c.nextDue)
		if c.cfg.Limit.Time > 0 {
			consider(c.began.Add(c.cfg.Limit.Time))
		}
	}
	return at
}

// freeSlots is how many more pages may start. No more wait in Redis than the workers have slots, so crawls share them evenly.
func (c *coordinator) freeSlots() int {
	if c.diskFull != nil {
		return 0
	}
	return min(c.hosts.Slots(), c.pagesLeft()) - len(c.running)
}

// pagesLeft is how many more pages the limit allows.
func (c *coordinator) pagesLeft() int {
	switch limit := c.cfg.Limit; {
	case c.draining, limit.reachedBy(frontier.Usage{Pages: c.done, Bytes: c.bytes, Seconds: time.Since(c.began).Seconds()}):
		return 0
	case limit.Pages > 0:
		return limit.Pages - c.done
	}
	return math.MaxInt
}

func (c *coordinator) finished() bool { return c.exhausted() && len(c.workers.files) == 0 }

// exhausted reports whether no page is running, and none is to start.
func (c *coordinator) exhausted() bool {
	idle := c.hosts.AllBlocked() && c.nextDue.IsZero()
	return len(c.running) == 0 && !c.moreLinks && (idle || c.pagesLeft() <= 0)
}

func (c *coordinator) reportPages(pages []*archive.Page) {
	for _, page := range pages {
		if c.cfg.OnPage != nil {
			c.cfg.OnPage(page, c.progress())
		}
	}
}

func (c *coordinator) progress() Progress {
	return Progress{
		Done: c.done, Queued: c.hosts.Queued(), Running: len(c.running), Bytes: c.bytes,
		Outcomes: c.frontier.Outcomes(), Paused: maps.Clone(c.paused),
	}
}
