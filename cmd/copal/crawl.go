package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/sys/metrics"
)

type crawlCommand struct {
	Config string `placeholder:"JOB.yaml" help:"Read the settings from a job file. Flags override it."`
	Test   bool   `help:"Try up to 100 pages for up to a minute, keep nothing, and show what the crawl would take."`
	config.Crawl
	hookFlags
	metricsFlag
}

func (*crawlCommand) Help() string {
	return `Ctrl-C stops cleanly, and the same command goes on from there. Examples:

	copal crawl example.com/docs/ --test
	copal crawl example.com/docs/ -o docs
	copal crawl -f seeds.csv -o harvest --scope domain --depth 3 --wacz
	copal crawl news.example -o news --scope host --refresh 10m
	copal crawl --config job.yaml`
}

func (c *crawlCommand) Run(ctx context.Context, line *kong.Context, out *output, signals *signals) error {
	if err := c.loadSettings(line); err != nil {
		return err
	}
	if c.Test {
		return c.test(ctx, out)
	}
	hooks := c.start(c.Output, out)
	return hooks.finish(c.crawl(ctx, out, signals, hooks))
}

func (c *crawlCommand) crawl(ctx context.Context, out *output, signals *signals, hooks *hooks) error {
	if c.IsLoggedIn() {
		out.say(readOnlyAdvice)
	}
	monitor, stop, err := c.startMetrics(ctx, out)
	if err != nil {
		return err
	}
	defer stop()
	progress, err := c.Crawl.Run(ctx, config.RunOptions{
		Log: out.log, OnBadSeed: out.badSeed, OnFile: hooks.fileFinished, Drain: signals.drainOnTerm(),
		OnPage: func(page *archive.Page, _ coordinator.Progress) {
			out.page(page)
			monitor.Page(string(page.Outcome), page.Route, page.Seconds)
		},
		OnReopened: func(pages int, why string) { out.say("Trying %s again: %s.", count(pages, "URL"), why) },
		OnStatus: func(s coordinator.Status) {
			waits := describeWaits(s.Waits)
			counts := fmt.Sprintf("%v; %d running, %d queued", pageCounts(s.Outcomes), s.Running, s.Queued)
			out.setStatus(strings.Join(append([]string{counts}, waits...), "; "))
			monitor.SetNotes(waits)
			monitor.Report(s.Trouble, gaugesOf(s)...)
		},
	})
	switch {
	case errors.Is(err, coordinator.ErrNoSeeds):
		return config.UsageErrorf("%w", err)
	case errors.Is(err, coordinator.ErrDrained):
		err = signals.interrupt()
	case err != nil && ctx.Err() == nil, progress.Outcomes == nil:
		return err
	}
	c.printSummary(ctx, progress, err != nil, out)
	if finishErr := finishCollection(ctx, c.Output, c.WACZ, out); errors.Is(finishErr, errIncomplete) {
		return cmp.Or(err, finishErr)
	} else if err := cmp.Or(finishErr, err); err != nil {
		return err
	}
	if len(progress.Damage.Files) > 0 {
		out.say("Damaged: %s: %s. The %s that the damage had cost were captured again, and later runs no longer warn of it.",
			progress.Damage.Files[0].Name, progress.Damage.Files[0].Problem, count(len(progress.Damage.Pages), "page"))
		return errIncomplete
	}
	if !pageCounts(progress.Outcomes).isSuccess() || out.badSeeds+len(progress.Paused)+len(progress.GivenUp())+progress.Unread > 0 {
		return errIncomplete
	}
	return nil
}

// loadSettings adds the job file to the flags, and checks the whole.
func (c *crawlCommand) loadSettings(line *kong.Context) error {
	if c.Config != "" {
		var given []*kong.Flag
		for _, step := range line.Path {
			given = append(given, step.Flag)
		}
		flags := slices.DeleteFunc(slices.Clone(line.Selected().Flags), func(f *kong.Flag) bool { return f.Name == "config" || f.Name == "test" })
		if err := c.Load(c.Config, flags, given); err != nil {
			return err
		}
	}
	if c.Output == "" && !c.Test {
		return config.UsageErrorf("name the collection with --output DIR, or with output in the job file")
	}
	if _, err := os.Stat(c.Output); (err != nil || c.Test) && c.Unseeded() {
		return config.UsageErrorf("%w", coordinator.ErrNoSeeds) // before a mistyped name is made a collection
	}
	return c.Check()
}

func (c *crawlCommand) printSummary(ctx context.Context, progress coordinator.Progress, stopped bool, out *output) {
	out.sayCounts(progress.Outcomes)
	traps, _ := frontier.Traps(context.WithoutCancel(ctx), c.Output) // the report says what is wrong
	const shown = 10
	for _, trap := range traps[:min(len(traps), shown)] {
		out.say("Cut as a trap: %s (%s, such as %.200s). --not-trap overrules that.", trap.Pattern, count(trap.Cut, "URL"), trap.Examples[0])
	}
	c.printVariants(ctx, out)
	out.sayDoubtful()
	for _, site := range slices.Sorted(maps.Keys(progress.Paused)) {
		out.say("%s is paused, for its session is lost (%s). Log in again, and the same command goes on.", site, progress.Paused[site])
	}
	if progress.Unread > 0 {
		out.say("Sitemaps or feeds that could not be read: %d. Their pages may be missing, and the same command tries again.", progress.Unread)
	}
	leftByLimit := progress.Queued - out.sayGivenUp(progress.GivenUp())
	switch {
	case stopped:
		out.say("Stopped with %s queued. The same command resumes.", count(progress.Queued, "URL"))
	case leftByLimit == 0 || len(progress.Paused) > 0:
	case c.Recrawl:
		out.say("The limit left %s queued. The same command goes on with them.", count(leftByLimit, "URL"))
	default:
		out.say("The limit left %s queued. Raise it to go on.", count(leftByLimit, "URL"))
	}
}

func (c *crawlCommand) printVariants(ctx context.Context, out *output) {
	families, _ := frontier.Variants(context.WithoutCancel(ctx), c.Output) // the report says what is wrong
	if len(families) == 0 {
		return
	}
	cut := 0
	for _, family := range families {
		cut += family.Cut
	}
	if c.Hints == "obey" {
		out.say("Cut as variants, or as the site asks: %s. Without --hints obey, --variants all takes them.", count(cut, "URL"))
	} else {
		out.say("Cut as variants: %s whose samples only restated other pages. --variants all takes them.", count(cut, "URL"))
	}
	const shown = 5
	for _, family := range families[:min(len(families), shown)] {
		out.say("  %s (%s, such as %.200s)", family.Pattern, count(family.Cut, "URL"), family.Examples[0])
	}
	if len(families) > shown {
		out.say("  report.html lists the other %s.", count(len(families)-shown, "template"))
	}
}

func gaugesOf(s coordinator.Status) []metrics.Gauge {
	return []metrics.Gauge{
		{Name: "pages_done", Help: "Pages done, over resumes.", Value: int64(s.Done)},
		{Name: "pages_queued", Help: "Pages in the frontier.", Value: int64(s.Queued)},
		{Name: "pages_running", Help: "Pages in flight.", Value: int64(s.Running)},
		{Name: "stored_bytes", Help: "Bytes of responses stored, over resumes.", Value: s.Bytes},
		{Name: "workers", Help: "Workers on other machines.", Value: int64(s.Workers)},
		{Name: "files_unshipped", Help: "WARC files that are only on a worker.", Value: int64(s.PendingUploads)},
		{Name: "hosts_waiting", Help: "Hosts that are down, or have asked for a pause.", Value: int64(len(s.Waits))},
		{Name: "sites_paused", Help: "Sites whose session is lost.", Value: int64(len(s.Paused))},
	}
}
