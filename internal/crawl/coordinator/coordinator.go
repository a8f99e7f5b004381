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
)

// A coordinator owns the frontier and the leases. Only one goroutine uses it.
type coordinator struct {
	cfg        Config
	collection *archive.Collection
	dir, name  string // of the frontier, and of the queue
	frontier   *frontier.Frontier
	hosts      *schedule

	running       map[string]frontier.Lease // by task id
	following     bool                      // the frontier has more links to follow
	done, results int                       // pages over resumes, and results in this run
	bytes         int64
	nextDue       time.Time // of a page that is to be taken again
	began         time.Time
	log           *crawlLog
	paused        map[string]string // why, by site
	addresses     *addresses
	workers       *workers

	nextRound time.Time
	shortage  error // of room on the disk
	draining  bool
}

func newCoordinator(dir string, cfg Config) *coordinator {
	c := &coordinator{cfg: cfg, dir: dir, hosts: newSchedule(cfg), running: map[string]frontier.Lease{}, began: time.Now(), paused: map[string]string{}}
	c.addresses, c.workers = newAddresses(cfg, c.hosts), newWorkers()
	return c
}

// coordinate is the crawl's loop. Results that arrive during one step make the batch of the next.
func (c *coordinator) coordinate(ctx context.Context, way carrier, arrivals <-chan arrival) error {
	steady := context.WithoutCancel(ctx) // a step that has begun is carried through
	var results []arrival
	for ctx.Err() == nil {
		if err := c.makeRound(steady, way); err != nil {
			return err
		}
		pages, tasks, err := c.step(ctx, results, true)
		if err != nil {
			return err
		}
		err = c.send(steady, way, tasks)
		c.report(pages)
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
	c.report(pages)
	return cmp.Or(err, context.Cause(ctx))
}

// makeRound looks, once a beat, at what no result tells of.
func (c *coordinator) makeRound(ctx context.Context, way carrier) error {
	select {
	case <-c.cfg.Drain:
		c.draining, c.cfg.Drain = true, nil
	default:
	}
	if time.Now().Before(c.nextRound) {
		return nil
	}
	c.checkDisk()
	err := way.callRoll(ctx)
	c.tell(err)
	c.nextRound = time.Now().Add(cluster.Beat)
	return err
}

func (c *coordinator) send(ctx context.Context, way carrier, tasks []task) error {
	err := way.send(ctx, tasks)
	now := time.Now()
	for _, t := range tasks {
		c.hosts.pause(c.running[t.id].Host, now) // from the real start, however long the commit took
	}
	return err
}

// wait returns when there is something to do, with the results that have come.
func (c *coordinator) wait(ctx context.Context, arrivals <-chan arrival) (results []arrival) {
	if !c.following {
		select {
		case result := <-arrivals:
			results = append(results, result)
		case found := <-c.addresses.found:
			c.addresses.learn(found)
		case <-time.After(time.Until(c.nextWake())):
		case <-c.cfg.Drain:
		case <-ctx.Done():
		}
	}
	return takeAll(arrivals, results)
}

// nextWake returns when, at the latest, there is something to do without a result.
func (c *coordinator) nextWake() (at time.Time) {
	at = c.nextRound
	consider := func(other time.Time) {
		if !other.IsZero() && other.Before(at) {
			at = other
		}
	}
	if c.room() > 0 {
		rested, _ := c.hosts.nextWake()
		consider(rested)
		consider(c.nextDue)
		if c.cfg.Limit.Time > 0 {
			consider(c.began.Add(c.cfg.Limit.Time))
		}
	}
	return at
}

// room is how many more pages may start. No more wait in Redis than the workers have slots, so crawls share them evenly.
func (c *coordinator) room() int {
	if c.shortage != nil {
		return 0
	}
	return min(c.hosts.slots, c.allowance()) - len(c.running)
}

// allowance is how many more pages the limit allows.
func (c *coordinator) allowance() int {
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
	idle := c.hosts.queued == c.hosts.barred && c.nextDue.IsZero()
	return len(c.running) == 0 && !c.following && (idle || c.allowance() <= 0)
}

func (c *coordinator) report(pages []*archive.Page) {
	for _, page := range pages {
		if c.cfg.OnPage != nil {
			c.cfg.OnPage(page, c.progress())
		}
	}
}

func (c *coordinator) progress() Progress {
	return Progress{Done: c.done, Queued: c.hosts.queued, Running: len(c.running), Bytes: c.bytes, Outcomes: c.frontier.Outcomes(), Paused: maps.Clone(c.paused)}
}
