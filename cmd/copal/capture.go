package main

import (
	"cmp"
	"context"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/qa"
)

type captureCommand struct {
	config.Seeds
	Output      string       `short:"o" required:"" placeholder:"DIR" help:"The collection to write, or to add to."`
	Mode        capture.Mode `enum:"browser,classic,auto" default:"browser" help:"Which pages go to the browser: browser (all), classic (none) or auto."`
	Verify      bool         `help:"Replay each page with no network, fetch what it lacks, and put the verdict in the report."`
	Interactive bool         `help:"Open Chrome, and record all that you do there until you close it."`
	config.Page
	config.Cluster
	hookFlags
}

func (*captureCommand) Help() string {
	return `Leaves WARC files, a WACZ and report.html in DIR. Examples:

	copal capture example.com/story -o story
	copal capture -f pages.csv -o pages --full-page --language nb-NO
	copal capture example.com/app -o app --interactive`
}

func (c *captureCommand) Run(ctx context.Context, out *output) error {
	options, err := c.check(out)
	if err != nil {
		return err
	}
	hooks := c.start(c.Output, out)
	options.Archive.OnFile = hooks.fileFinished
	return hooks.finish(c.capture(ctx, options, out))
}

func (c *captureCommand) capture(ctx context.Context, options capture.Options, out *output) error {
	if c.IsLoggedIn() && !c.Interactive {
		out.say(readOnlyAdvice)
	}
	out.doubtful.SkipLinks = true
	captureAll := c.captureLocally
	if c.Redis != "" && !c.Interactive {
		captureAll = c.captureInCluster
	}
	pages := pageCounts{}
	var captured []*archive.Page // whose verdicts may yet change
	err := captureAll(ctx, options, out, func(page *archive.Page) {
		pages[page.Outcome]++
		if c.Verify || page.Outcome == archive.Partial {
			captured = append(captured, page)
		}
		out.page(page)
		out.setStatus("Capturing... " + pages.String())
	})
	if err != nil && (ctx.Err() == nil || len(pages) == 0) {
		return err
	}
	if err == nil && c.Verify && len(captured) > 0 {
		if err = c.verify(ctx, options, captured, out); err != nil && ctx.Err() == nil {
			return err
		}
	}
	if err := c.recount(pages, captured); err != nil {
		return err
	}
	out.sayCounts(pages)
	out.sayDoubtful()
	if err := cmp.Or(finishCollection(ctx, c.Output, true, out), err); err != nil {
		return err
	}
	if !pages.isSuccess() || out.badSeeds > 0 {
		return errIncomplete
	}
	return nil
}

func (c *captureCommand) check(out *output) (capture.Options, error) {
	switch {
	case c.Empty():
		return capture.Options{}, config.UsageErrorf("nothing to capture: give a URL, or a file of them with -f")
	case c.Interactive && (len(c.URLs) != 1 || c.File != "" || c.Mode != capture.Browser):
		return capture.Options{}, config.UsageErrorf("--interactive takes one URL, from which you browse, and no other --mode")
	case c.Idle() && c.Redis == "":
		return capture.Options{}, config.UsageErrorf("--workers 0 leaves the pages to other workers: name their Redis with --redis")
	}
	options, err := c.Options(c.Mode, out.log)
	options.Visible, options.Archive.Store = c.Interactive, c.Store
	return options, err
}

// captureInCluster, like captureLocally, calls onPage for each page, one call at a time.
func (c *captureCommand) captureInCluster(ctx context.Context, options capture.Options, out *output, onPage func(*archive.Page)) error {
	_, err := config.OfSinglePages(c.Seeds, c.Mode, c.Page, c.Cluster, c.Output).Run(ctx, config.RunOptions{
		Single: true, Log: out.log, OnBadSeed: out.badSeed, OnFile: options.Archive.OnFile,
		OnPage: func(page *archive.Page, _ coordinator.Progress) { onPage(page) },
	})
	return err
}

func (c *captureCommand) captureLocally(ctx context.Context, options capture.Options, out *output, onPage func(*archive.Page)) (err error) {
	list, err := c.Open(out.badSeed)
	if err != nil {
		return err
	}
	list, stopReading := c.Describe(options.Archive.Info, list)
	defer stopReading()
	options.Archive.Info["scope"], options.Archive.Info["robots"] = "page", "ignore"
	capturer, err := capture.Open(ctx, c.Output, options)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, capturer.Close()) }()
	if err := capturer.Trust(ctx, c.Given()...); err != nil {
		return err
	}
	if !c.Interactive {
		return coordinator.CaptureAll(ctx, list, capturer.Capture, capturer.Concurrency(""), onPage)
	}
	out.say("Recording. Close the window when you are done.")
	pages, err := capturer.CaptureByHand(ctx, c.URLs[0].WithFragment())
	for _, page := range pages {
		onPage(page)
	}
	return err
}

func (c *captureCommand) verify(ctx context.Context, options capture.Options, captured []*archive.Page, out *output) error {
	options.Archive.Patch, options.Visible = true, false
	_, err := runQA(ctx, []string{c.Output}, c.Output, options, c.Given(), out, func(cfg *qa.Config) {
		cfg.Pages, cfg.Verify, cfg.PerHost = captured, true, 2
	})
	return err
}

// recount counts the captured pages by their present verdicts: a later page, or a patch, may have brought what one lacked.
func (c *captureCommand) recount(pages pageCounts, captured []*archive.Page) error {
	if len(captured) == 0 {
		return nil
	}
	collection, err := archive.Read(c.Output)
	if err != nil {
		return err
	}
	defer collection.Close()
	for _, page := range captured {
		now, err := collection.Page(page.ID)
		if err != nil {
			return err
		}
		pages[page.Outcome]--
		pages[cmp.Or(now, page).Outcome]++
	}
	return nil
}
