package config

import (
	"cmp"
	"slices"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/format/oaipmh"
)

// Cluster says where pages are captured, and where their files go.
type Cluster struct {
	Redis   string `operator:"" group:"Cluster" placeholder:"URL" env:"COPAL_REDIS" help:"Share the pages with the workers on this Redis."`
	Store   string `operator:"path" group:"Cluster" placeholder:"DIR|s3://BUCKET/PREFIX" help:"Where finished WARC files go (default: the collection)."`
	MinFree Bytes  `operator:"" group:"Cluster" default:"1GB" placeholder:"SIZE" help:"Pause while the disk has less room than this (default: 1GB)."`
}

// A Crawl is all the settings of one.
type Crawl struct {
	Seeds
	Output string       `operator:"path" short:"o" placeholder:"DIR" help:"The collection to write, or to resume."`
	Mode   capture.Mode `enum:"auto,browser,classic" default:"auto" help:"Which pages go to the browser: auto (those that need it), browser (all) or classic (none)."`
	WACZ   bool         `help:"Pack the collection as a WACZ at the end."`

	Scope       scope.Kind `group:"Scope" enum:"page,prefix,host,subdomains,domain,any" default:"prefix" help:"How far from a seed: page, prefix, host, subdomains, domain or any."`
	Include     []Pattern  `group:"Scope" sep:"none" placeholder:"REGEXP" help:"Capture pages that match too."`
	Exclude     []Pattern  `group:"Scope" sep:"none" placeholder:"REGEXP" help:"Skip pages that match."`
	Depth       *int       `group:"Scope" placeholder:"N" help:"Links to follow from a seed (default: no limit)."`
	ExtraHops   int        `group:"Scope" placeholder:"N" help:"Links to follow out of scope."`
	Sitemaps    bool       `group:"Scope" default:"true" negatable:"" help:"Read the seeds' sitemaps and feeds (default: on)."`
	IgnoreParam []string   `group:"Scope" placeholder:"NAME" help:"URLs that differ only in this query parameter are one page. It may end in *."`
	KeepParam   []string   `group:"Scope" placeholder:"NAME" help:"This parameter matters, though it looks like a session id or tracking."`
	NotTrap     []Pattern  `group:"Scope" sep:"none" placeholder:"REGEXP" help:"Never cut pages that match as a trap or as variants."`
	Variants    string     `group:"Scope" enum:"sample,all" default:"sample" help:"Of pages that only restate others, such as edit forms, diffs and sort orders, take: sample or all."`
	Hints       string     `group:"Scope" enum:"weigh,obey" default:"weigh" help:"What to do about nofollow, noindex and canonical: weigh (as evidence) or obey."`

	Limit         int           `group:"Limits" placeholder:"N" help:"Pages in all."`
	LimitSize     Bytes         `group:"Limits" placeholder:"SIZE" help:"Stored bytes in all."`
	LimitTime     time.Duration `group:"Limits" placeholder:"TIME" help:"Of this run."`
	HostLimit     int           `group:"Limits" placeholder:"N" help:"Pages on one host."`
	HostLimitSize Bytes         `group:"Limits" placeholder:"SIZE" help:"Stored bytes for one host."`
	HostLimitTime time.Duration `group:"Limits" placeholder:"TIME" help:"Spent on one host's pages."`

	PerHost  int           `group:"Politeness" default:"1" help:"Pages at once on one host."`
	Delay    time.Duration `group:"Politeness" default:"1s" help:"The pause between pages on one host."`
	PoliteBy string        `group:"Politeness" enum:"host,ip" default:"host" help:"What counts as one host: host or ip."`
	Robots   string        `group:"Politeness" enum:"obey,ignore" default:"obey" help:"What to do about robots.txt: obey or ignore."`
	Retries  int           `group:"Politeness" default:"2" help:"Further tries of a page that may do better."`

	OutageWait time.Duration        `group:"Trouble" default:"3m" placeholder:"TIME" help:"How long a host that has stopped answering is waited for (default: 3m)."`
	TryAgain   coordinator.TryAgain `group:"Trouble" enum:"passing,all,none" default:"passing" help:"Which incomplete pages of earlier runs are tried again: passing (those whose trouble may have passed), all or none."`

	Refresh    time.Duration `group:"Change" placeholder:"TIME" help:"Keep running, and capture seeds, sitemaps and feeds again this often. No page is captured more often."`
	RefreshMax time.Duration `group:"Change" placeholder:"TIME" help:"The longest wait before an unchanged page is captured again (default: 720h)."`
	ChangeLog  []Address     `group:"Change" sep:"none" placeholder:"URL" help:"Poll this list of times and changed URLs."`
	OAIPMH     []Address     `name:"oai-pmh" group:"Change" sep:"none" placeholder:"URL" help:"Ask this OAI-PMH repository for its new and changed records."`
	Recrawl    bool          `group:"Change" help:"Run a finished crawl again, and store what has changed."`

	Page
	Cluster

	// Only a job file has these.
	Metadata map[string]string    `kong:"-"`
	Forms    []coordinator.Search `kong:"-"`

	Withdrawn []Address `kong:"-"` // the seeds that a curator has added, and taken back
}

// Check returns a UsageError for the first setting that cannot be carried out. It starts nothing.
func (c *Crawl) Check() error {
	switch least := min(c.Limit, c.HostLimit, c.ExtraHops, c.Retries, *cmp.Or(c.Depth, new(0))); {
	case c.PerHost < 1:
		return UsageErrorf("--per-host must be 1 or more")
	case least < 0, min(c.Delay, c.LimitTime, c.HostLimitTime, c.Refresh, c.RefreshMax, c.OutageWait) < 0:
		return UsageErrorf("limits, depths, delays and intervals must be 0 or more")
	case c.Refresh > 0 && c.Refresh < time.Second, c.RefreshMax > 0 && (c.Refresh == 0 || c.RefreshMax < c.Refresh):
		return UsageErrorf("--refresh must be 1s or more, and --refresh-max needs a --refresh that is no longer")
	case c.Variants == "all" && c.Hints == "obey":
		return UsageErrorf("--variants all takes the pages that --hints obey leaves out: give only one of them")
	case c.Idle() && c.Redis == "":
		return UsageErrorf("--workers 0 leaves the pages to other workers: name their Redis with --redis")
	}
	_, err := c.Options(c.Mode, nil)
	return err
}

// Rules returns what decides which pages the crawl captures.
func (c *Crawl) Rules() *coordinator.Rules { return c.coordinatorConfig().Rules() }

func (c *Crawl) coordinatorConfig() coordinator.Config {
	cfg := coordinator.Config{
		Scope: c.Scope, Depth: *cmp.Or(c.Depth, new(-1)), Sitemaps: c.Sitemaps, NotTraps: regexps(c.NotTrap), Searches: c.Forms,
		Allowed:   regexps(c.AllowDoubtful),
		Policy:    scope.Policy{Include: regexps(c.Include), Exclude: regexps(c.Exclude), ExtraHops: c.ExtraHops},
		Canon:     scope.Canon{Ignore: c.IgnoreParam, Keep: c.KeepParam},
		Limit:     coordinator.Limits{Pages: c.Limit, Bytes: int64(c.LimitSize), Time: c.LimitTime},
		HostLimit: coordinator.Limits{Pages: c.HostLimit, Bytes: int64(c.HostLimitSize), Time: c.HostLimitTime},
		PerHost:   c.PerHost, Delay: c.Delay, Robots: c.Robots == "obey", Retries: c.Retries,
		Refresh: frontier.Refresh{Floor: c.Refresh, Ceiling: c.RefreshMax}, Recrawl: c.Recrawl,
		OutageWait: c.OutageWait, TryAgain: c.TryAgain,
		AllVariants: c.Variants == "all", ObeyHints: c.Hints == "obey",
		Redis: c.Redis, NoBrowser: c.Mode == capture.Classic, MinFree: int64(c.MinFree),
	}
	for _, seed := range c.Withdrawn {
		cfg.Withdrawn = append(cfg.Withdrawn, seed.URL)
	}
	for _, log := range c.ChangeLog {
		cfg.ChangeLogs = append(cfg.ChangeLogs, log.URL)
	}
	for _, repository := range c.OAIPMH {
		cfg.ChangeLogs = append(cfg.ChangeLogs, oaipmh.ListOf(repository.URL))
	}
	return cfg
}

// Excludes reports whether one of the crawl's own patterns matches url.
func (c *Crawl) Excludes(url string) bool {
	return slices.ContainsFunc(c.Exclude, func(p Pattern) bool { return p.MatchString(url) })
}

// Unseeded reports whether the crawl has no seed, form or change log, and so can only resume.
func (c *Crawl) Unseeded() bool { return c.Empty() && len(c.Forms)+len(c.ChangeLog)+len(c.OAIPMH) == 0 }

// TrustedURLs returns the URLs that the job itself names.
func (c *Crawl) TrustedURLs() []string {
	urls := c.Given()
	for _, form := range c.Forms {
		urls = append(urls, form.Page.String())
	}
	for _, log := range slices.Concat(c.ChangeLog, c.OAIPMH) {
		urls = append(urls, log.String())
	}
	return urls
}
