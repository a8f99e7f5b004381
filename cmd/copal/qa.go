package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/qa"
	"github.com/copal-archive/copal/internal/report"
)

type qaCommand struct {
	Paths  []string         `arg:"" name:"path" help:"A collection, or any tool's WARC, ARC or WACZ files."`
	Output string           `short:"o" placeholder:"DIR" help:"Where patches and results go (default: the collection; results for other files go to ./copal-qa)."`
	Mode   capture.Mode     `enum:"browser,classic,auto" default:"browser" help:"Which pages are replayed in the browser: browser (all), classic (none) or auto."`
	Sample int              `placeholder:"N" help:"Check only this many pages, spread evenly."`
	Viewer bool             `help:"Open each page in the readers' viewer too, and report what fails only there."`
	URL    []config.Address `sep:"none" placeholder:"URL" help:"Check, or patch, this instead of the archive's pages."`
	File   string           `short:"f" placeholder:"FILE" help:"Likewise, the URLs in a list or a CSV file."`

	Patch   bool          `group:"Patching" help:"Fetch what is missing or broken from the live web."`
	PerHost int           `group:"Patching" default:"1" help:"Pages patched at once on one host."`
	Delay   time.Duration `group:"Patching" default:"1s" help:"The pause between them."`
	config.Page
}

func (*qaCommand) Help() string {
	return `Replays each page with no network, and lists what it lacks. The same command resumes. Examples:

	copal qa harvest --sample 500
	copal qa harvest --patch
	copal qa old.warc.gz --patch -o old-patches`
}

func (c *qaCommand) Run(ctx context.Context, out *output) error {
	if c.Sample < 0 || c.PerHost < 1 || c.Delay < 0 {
		return config.UsageErrorf("--per-host must be 1 or more, and --sample and --delay 0 or more")
	}
	if c.Viewer && c.Mode == capture.Classic {
		return config.UsageErrorf("--viewer needs a browser: leave out --mode classic")
	}
	options, err := c.Options(c.Mode, out.log)
	if err != nil {
		return err
	}
	options.Archive.Patch = c.Patch
	named := config.Seeds{URLs: c.URL, File: c.File}
	list, err := named.Open(out.badSeed)
	if err != nil {
		return err
	}
	var urls []string
	for seed, err := range list {
		if err != nil {
			return err
		}
		urls = append(urls, seed.URL.WithFragment())
	}
	var patchedDir string
	summary, err := runQA(ctx, c.Paths, c.Output, options, named.Given(), out, func(cfg *qa.Config) {
		cfg.URLs, cfg.Sample, cfg.PerHost, cfg.Delay = urls, c.Sample, c.PerHost, c.Delay
		cfg.Viewer = c.Viewer
		if cfg.Patch {
			patchedDir = cfg.Capturer.Collection().Dir()
		}
	})
	if err == nil && patchedDir != "" {
		err = finishPatch(ctx, patchedDir, summary, out)
	}
	if err == nil {
		err = auditCollections(ctx, c.Paths, out)
	}
	if err == nil && summary.Gaps+summary.InViewer+summary.Unread+out.badSeeds > 0 {
		return errIncomplete
	}
	return err
}

// finishPatch keeps the collection's report true. Its WACZ may be large, so that is left to the operator.
func finishPatch(ctx context.Context, dir string, summary qa.Summary, out *output) error {
	if _, err := report.Write(ctx, dir); err != nil {
		return err
	}
	out.say("Report: %s", filepath.Join(dir, report.FileName))
	file, err := waczOf(dir)
	if _, statErr := os.Stat(file); statErr == nil && summary.Patched > 0 {
		out.say("The WACZ is from before the patch. To renew it: copal export %s -o %s", dir, file)
	}
	return err
}

func runQA(
	ctx context.Context, paths []string, dir string, options capture.Options, trusted []string, out *output, adjust func(*qa.Config),
) (qa.Summary, error) {
	cfg, closeAll, err := qa.Open(ctx, paths, dir, options, archive.ReadOptions{Log: out.log, Progress: func(path string, done, total int64) {
		out.setStatus(fmt.Sprintf("Indexing %s: %d%%", path, 100*done/max(1, total)))
	}})
	if err != nil {
		return qa.Summary{}, err
	}
	cfg.OnResult = out.qaResult
	adjust(&cfg)
	var s qa.Summary
	if cfg.Patch { // trusting looks a host up, which an offline run must not
		err = cfg.Capturer.Trust(ctx, trusted...)
	}
	if err == nil {
		s, err = qa.Run(ctx, cfg)
	}
	if err = cmp.Or(err, closeAll()); err != nil && ctx.Err() == nil {
		return s, err
	}
	out.say("%s replayed: %s on %s.", count(s.Pages, "page"), count(s.Gaps, "gap"), count(s.WithGaps, "page"))
	if cfg.Viewer {
		out.say("In the readers' viewer, something else fails on %s.", count(s.InViewer, "page"))
	}
	if cfg.Patch {
		out.say("Before patching: %s. Patched: %s. Gone from the live web: %d.", count(s.GapsFound, "gap"), count(s.Patched, "resource"), s.Gone)
	}
	if cfg.Patch && s.Gaps > 0 {
		out.say("The patch could not close %s.", count(s.Gaps, "gap"))
	} else if s.Gaps > 0 {
		out.say("The same command with --patch tries to fetch what is missing.")
	}
	if err != nil {
		out.say("Stopped at %d of %s. `copal qa` goes on from there, if it is given the same arguments.", s.Pages, count(s.Of, "page"))
	} else if s.Of == 0 {
		out.say("No page was found, so nothing was checked. Name what to replay with --url or -f.")
	}
	if s.Unread > 0 {
		out.say("%s could not be read: run `copal check`.", count(s.Unread, "page record"))
	}
	out.say("QA:     %s", filepath.Join(cfg.Dir, qa.ReportFile))
	return s, err
}

func (o *output) qaResult(r *qa.Result, s qa.Summary) {
	const shown = 5
	o.result(r)
	line := fmt.Sprintf("%-8s %s", r.Verdict(), r.URL)
	if r.Gaps > 0 {
		line += fmt.Sprintf(" (%s)", count(r.Gaps, "gap"))
	}
	if len(r.Patched) > 0 {
		line += fmt.Sprintf(" (%d patched)", len(r.Patched))
	}
	for _, gap := range r.Findings[:min(r.Gaps, shown)] {
		line += fmt.Sprintf("\n         %s %.200s: %s", gap.Kind, gap.URL, gap.Reason)
	}
	if r.Gaps > shown {
		line += fmt.Sprintf("\n         and %d more", r.Gaps-shown)
	}
	for _, gone := range r.Gone[:min(len(r.Gone), shown)] {
		line += fmt.Sprintf("\n         gone %.200s: %s", gone.URL, gone.Reason)
	}
	for _, hint := range r.Hints[:min(len(r.Hints), shown)] {
		line += fmt.Sprintf("\n         %.300s", hint)
	}
	o.say("%s", line)
	o.setStatus(fmt.Sprintf("%d of %s; %s", s.Pages, count(s.Of, "page"), count(s.Gaps, "gap")))
}
