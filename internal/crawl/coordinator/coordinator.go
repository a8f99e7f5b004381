package coordinator

import (
	"cmp"
	"context"
	"maps"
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
	dir        string // of the frontier and the log
	frontier   *frontier.Frontier
	hosts      *politeness.Schedule
	log        *crawlLog

	running     map[string]frontier.Lease // by task id
	remote      *cluster.Leases           // what workers on other machines hold
	workerCount int
	workerSlots int
	silent      *silentPages

	moreLinks   bool           // the frontier has more links to follow
	nextDue     time.Time      // of a page that is to be captured again
	done        int            // pages, over resumes
	bytes       int64          // likewise
	retries     int            // of the pages that are done, those that are queued for a new capture
	resultCount int            // in this run
	doneBefore  int            // pages that the limit does not count, since earlier runs of a recrawl took them
	reopened    map[string]int // pages that this run tries again, by the reason
	unread      int            // sitemaps and feeds, once the run has ended

	damage      archive.Damage // at the run's start
	isRestoring bool           // the frontier replaces one that was lost

	onlyAlternates bool // the crawl has all the pages that it may, but not yet their alternates

	began    time.Time
	nextTick time.Time
	paused   map[string]string // why, by site
	diskFull error
	draining bool
	warnedAt map[string]time.Time // by message
}

func newCoordinator(dir string, cfg Config) *coordinator {
	return &coordinator{
		cfg: cfg, dir: dir, began: time.Now(), hosts: politeness.New(cfg.politeness()), remote: cluster.NewLeases(),
		running: map[string]frontier.Lease{}, paused: map[string]string{}, warnedAt: map[string]time.Time{},
		silent: newSilentPages(cfg), reopened: map[string]int{},
	}
}

// loop runs steps until the crawl is finished. Results that arrive during one step are the batch of the next.
func (c *coordinator) loop(ctx context.Context, d dispatcher) error {
	uncancelled := context.WithoutCancel(ctx) // a step that has begun is completed
	var results []taskResult
	for ctx.Err() == nil {
		if err := c.tick(uncancelled, d); err != nil {
			return err
		}
		pages, tasks, err := c.step(ctx, results, true)
		if err != nil {
			return err
		}
		err = c.send(uncancelled, d, tasks)
		c.reportPages(pages) // they are stored, even if sending failed
		if err != nil {
			return err
		}
		if err := d.acknowledge(uncancelled, results); err != nil {
			return err
		}
		if c.finished() {
			return nil
		}
		d.setFlush(c.noPagesLeft()) // only uploads are then awaited
		results = c.wait(ctx, d.results())
	}
	pages, _, err := c.step(ctx, results, false) // these have left the channel
	c.reportPages(pages)
	return cmp.Or(err, context.Cause(ctx))
}

// tick notices a request to drain and, once every heartbeat interval, checks the disk and the workers.
func (c *coordinator) tick(ctx context.Context, d dispatcher) error {
	select {
	case <-c.cfg.Drain:
		c.draining = true
		c.cfg.Drain = nil // or wait would return at once
	default:
	}
	if time.Now().Before(c.nextTick) {
		return nil
	}
	c.checkDisk()
	err := d.checkWorkers(ctx)
	c.reportStatus(err)
	c.nextTick = time.Now().Add(cluster.HeartbeatInterval)
	return err
}

func (c *coordinator) send(ctx context.Context, d dispatcher, tasks []task) error {
	err := d.send(ctx, tasks)
	now := time.Now()
	for _, t := range tasks {
		c.hosts.RestartDelay(c.running[t.ID].Host, now) // from the real start, however long the commit took
	}
	return err
}

// wait returns when there is something to do, with the results that have come.
func (c *coordinator) wait(ctx context.Context, incoming <-chan taskResult) (results []taskResult) {
	if !c.moreLinks {
		select {
		case result := <-incoming:
			results = append(results, result)
		case found := <-c.hosts.Lookups():
			c.hosts.SetAddress(found)
		case <-c.silent.added:
		case <-time.After(time.Until(c.nextWake())):
		case <-c.cfg.Drain:
		case <-ctx.Done():
		}
	}
	return receiveReady(incoming, results)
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
		delayEnd, _ := c.hosts.NextWake()
		consider(delayEnd)
		consider(c.nextDue)
		if c.cfg.Limit.Time > 0 {
			consider(c.began.Add(c.cfg.Limit.Time))
		}
	}
	return at
}

// freeSlots is how many more pages may start. No more wait in Redis than the workers have slots, so crawls share them evenly.
func (c *coordinator) freeSlots() int {
	if c.diskFull != nil || c.isIdle() { // probes alone must not keep a crawl going
		return 0
	}
	return min(c.hosts.Slots(), c.pagesAllowed()) - len(c.running)
}

func (c *coordinator) updateSlots() {
	c.hosts.SetSlots(c.cfg.politeness().Slots + c.workerSlots + c.silent.count())
}

func (c *coordinator) isIdle() bool { return c.hosts.AllBlocked() && c.nextDue.IsZero() }

func (c *coordinator) finished() bool { return c.noPagesLeft() && c.remote.FileCount() == 0 }

// noPagesLeft reports whether no page is running, and none is to start.
func (c *coordinator) noPagesLeft() bool {
	return len(c.running) == 0 && !c.moreLinks && (c.isIdle() || c.pagesAllowed() <= 0)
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
		Outcomes: c.frontier.Outcomes(), Paused: maps.Clone(c.paused), Unread: c.unread, Damage: c.damage,
	}
}

// progressWithWaits is too slow to be called for every page.
func (c *coordinator) progressWithWaits() Progress {
	progress := c.progress()
	progress.Waits = c.hosts.Waits(time.Now())
	return progress
}
