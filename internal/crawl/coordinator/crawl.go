// Package coordinator runs a crawl. The coordinator leases pages from the frontier as
// politeness allows, dispatches them in this process or over Redis, and stores their results.
package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/politeness"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// ErrNoSeeds means that Run was given no seed, and found no crawl to resume.
var ErrNoSeeds = errors.New("no seeds, and no crawl to resume: give a URL, or a file of them with -f")

// ErrDrained means that Run stopped early because it was asked to, with no page left in flight.
var ErrDrained = errors.New("the crawl was drained")

// A Config holds for one run. A resume may have another.
type Config struct {
	Scope    scope.Kind // of the seeds given to this run, prefix if empty; stored seeds keep theirs
	Depth    int        // links from a seed; negative for no limit
	Policy   scope.Policy
	Canon    scope.Canon
	NotTraps []*regexp.Regexp // URLs that are never cut
	Allowed  []*regexp.Regexp // doubtful links that the operator allows
	Sitemaps bool             // read the seeds' sitemaps and feeds too

	Withdrawn []*weburl.URL // seeds of earlier runs that are seeds no more

	AllVariants bool // capture the URLs that only restate other pages too
	ObeyHints   bool // take nofollow, noindex and canonical at their word

	Refresh    frontier.Refresh // with a Floor, the crawl goes on until it is stopped, or reaches a Limit
	Recrawl    bool             // capture a finished crawl's pages again
	ChangeLogs []*weburl.URL    // what they list is captured if it is in a seed's scope or, with no seeds, on their site
	Searches   []Search

	Limit, HostLimit Limits

	PerHost int           // pages in flight on one host; at least 1
	Delay   time.Duration // from the last start or end of a page to the next start on its host
	Robots  bool          // obey robots.txt, and its Crawl-delay
	Retries int           // of a page that may do better another time

	OutageWait time.Duration // for a host that is down, before the crawl may end without it
	TryAgain   TryAgain      // which of earlier runs' incomplete pages are captured again; none if empty
	Page       PageLimits    // as the Capture has them
	OnReopened func(pages int, why string)

	// Resolve, if set, gives a host's IP address, by which PerHost and Delay then count.
	Resolve func(ctx context.Context, host string) string

	Concurrency int                  // pages in flight on this machine; at least 1, unless there is a Cluster
	Redis       string               // a URL; empty for a private server
	NoBrowser   bool                 // no page goes to the browser, so the crawl does without a private server
	SharesPool  bool                 // its browser takes the pages of many crawls in turn, so it does without one too
	Cluster     *cluster.CrawlConfig // for workers on other machines, if they are wanted
	MinFree     int64                // bytes on the collection's disk, below which no page starts
	Drain       <-chan struct{}

	// Single makes the seeds a curator's pages: they go ahead of other crawls', and leave no frontier behind.
	Single bool

	// OnPage is called for each captured page, and OnStatus every second. The crawl waits for them.
	OnPage   func(*archive.Page, Progress)
	OnStatus func(Status)
	Log      *slog.Logger

	patch *Patch // if the run is one
}

// Limits say when no more pages start. A zero is no limit.
type Limits struct {
	Pages int           // over resumes
	Bytes int64         // as stored, over resumes
	Time  time.Duration // of this run; for a host, that its pages have taken, over resumes
}

func (l Limits) reachedBy(u frontier.Usage) bool {
	return l.Pages > 0 && u.Pages >= l.Pages || l.Bytes > 0 && u.Bytes >= l.Bytes || l.Time > 0 && u.Seconds >= l.Time.Seconds()
}

// Progress counts pages, over resumes.
type Progress struct {
	Done     int
	Queued   int // within Depth, though a limit may hold them back
	Bytes    int64
	Running  int
	Outcomes map[archive.Outcome]int // of those done
	Paused   map[string]string       // why each site is, for this run
	Waits    []HostWait              // not in the Progress of a page
	Damage   archive.Damage          // that the collection had at the run's start
	Unread   int                     // sitemaps and feeds whose pages may be missing, once the run has ended
}

// GivenUp returns the hosts whose queues are left for another run.
func (p Progress) GivenUp() []HostWait {
	return slices.DeleteFunc(slices.Clone(p.Waits), func(w HostWait) bool { return !w.GivenUp })
}

// Capture captures one page, and returns once its records are on disk. It limits
// its own time. A page that fails says so in its outcome: an error means that
// ctx was cancelled, or that the crawl cannot go on.
type Capture func(context.Context, capture.Request) (*capture.Result, error)

// Run adds the seeds, which may be nil, to the collection's crawl and works
// until nothing is left to do. However it ends, another Run goes on from there.
func Run(
	ctx context.Context, collection *archive.Collection, seeds iter.Seq2[scope.Seed, error], capturePage Capture, cfg Config,
) (Progress, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return Progress{}, err
	}
	c := newCoordinator(collection.Dir(), cfg)
	defer c.hosts.Close()
	c.collection = collection
	if cfg.Single {
		if c.dir, err = os.MkdirTemp(collection.TempDir(), ""); err != nil {
			return Progress{}, err
		}
	}
	c.frontier, err = frontier.Open(ctx, c.dir, frontier.Options{
		Depth: cfg.Depth, Policy: cfg.Policy, Canon: cfg.Canon, NotTraps: cfg.NotTraps, Allowed: cfg.Allowed,
		AllVariants: cfg.AllVariants, ObeyHints: cfg.ObeyHints, Refresh: cfg.Refresh, OnQueue: c.hosts.AddQueued,
	})
	if err != nil {
		return Progress{}, cmp.Or(ctx.Err(), err)
	}
	if err = c.run(ctx, seeds, capturePage); err != nil {
		err = cmp.Or(ctx.Err(), err)
	}
	return c.progressWithWaits(), cmp.Or(err, c.log.close(), c.frontier.Close())
}

func (c *coordinator) run(ctx context.Context, seeds iter.Seq2[scope.Seed, error], capturePage Capture) error {
	if err := c.prepare(ctx, seeds); err != nil {
		return err
	}
	crawl := c.crawlOverRedis
	if c.cfg.inProcess() {
		crawl = c.crawlInProcess
	}
	if err := crawl(ctx, capturePage); err != nil {
		return err
	}
	if c.cfg.Cluster != nil {
		// A revisit may refer to a file whose manifest was lost.
		if _, err := c.collection.RegisterAll(ctx); err != nil {
			return err
		}
	}
	if err := c.reviseVerdicts(ctx, false); err != nil {
		return err
	}
	if err := c.acceptMendedLoss(); err != nil {
		return err
	}
	if c.draining {
		return ErrDrained
	}
	if len(c.paused) > 0 {
		return nil
	}
	return c.frontier.Update(ctx, func(tx *frontier.Tx) error { return c.noteEnd(ctx, tx) })
}

// inProcess reports whether the crawl does without Redis.
func (cfg Config) inProcess() bool { return (cfg.NoBrowser || cfg.SharesPool) && cfg.Redis == "" }

func (cfg Config) politeness() politeness.Options {
	options := politeness.Options{
		PerHost: cfg.PerHost, Slots: cfg.Concurrency, Delay: cfg.Delay, OutageWait: cfg.OutageWait, Resolve: cfg.Resolve,
	}
	if cfg.inProcess() && cfg.NoBrowser && cfg.Delay == 0 && cfg.PerHost >= minPerHostToLeaseAhead && cfg.Resolve == nil {
		options.PerHost *= leasesAhead
		options.Slots *= leasesAhead
	}
	return options
}

func (cfg Config) withDefaults() (Config, error) {
	if cfg.Limit.Pages < 0 || cfg.Delay < 0 {
		return cfg, fmt.Errorf("neither the limit (%d) nor the delay (%v) may be negative: use 0 for none", cfg.Limit.Pages, cfg.Delay)
	}
	cfg.PerHost = max(1, cfg.PerHost)
	if cfg.Cluster == nil {
		cfg.Concurrency = max(1, cfg.Concurrency)
	}
	cfg.Refresh.Ceiling = max(cfg.Refresh.Floor, cmp.Or(cfg.Refresh.Ceiling, 30*24*time.Hour))
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	var err error
	cfg.Scope, err = scope.ParseKind(string(cmp.Or(cfg.Scope, scope.Prefix)))
	return cfg, err
}
