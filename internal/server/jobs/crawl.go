package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/sys/tempdir"
)

var errHostsDown = errors.New("pages are left on hosts that are down")

// runCrawl captures a job's pages, until there are no more, drain is closed or ctx ends.
func runCrawl(ctx context.Context, env *Environment, store *Store, j *Job, drain <-chan struct{}) error {
	settings, err := env.settingsOf(j)
	if err != nil {
		return err
	}
	progress, err := runSettings(ctx, env, store, j, settings, drain)
	if err != nil {
		return err
	}
	for site, why := range progress.Paused {
		return fmt.Errorf("the login to %s is lost (%s): have the server's profile renewed, and resume", site, why)
	}
	for _, host := range progress.GivenUp() {
		return fmt.Errorf("%w, such as %s (%s): resume when it answers again", errHostsDown, host.Host, host.Reason)
	}
	return nil
}

// runTest is runCrawl for a test, which starts afresh each time.
func runTest(ctx context.Context, env *Environment, store *Store, j *Job, drain <-chan struct{}) (_ *report.Forecast, err error) {
	settings, err := env.settingsOf(j)
	if err != nil {
		return nil, err
	}
	dir, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dir.Remove()) }()
	progress, err := runSettings(ctx, env, store, j, settings.ForTest(dir.Path), drain)
	if err != nil {
		return nil, err
	}
	for _, host := range progress.GivenUp() {
		if progress.Done == 0 {
			return nil, fmt.Errorf("%s does not answer (%s): check the address, or test again later", host.Host, host.Reason)
		}
	}
	return report.ForecastFrom(ctx, dir.Path)
}

func runSettings(
	ctx context.Context, env *Environment, store *Store, j *Job, settings *config.Crawl, drain <-chan struct{},
) (progress coordinator.Progress, err error) {
	setStatus := func(s coordinator.Status) {
		store.live.setStatus(j.ID, s)
		store.Changes.Add(j.ID)
	}
	options := config.RunOptions{
		Log: env.Log.With("job", j.ID), Drain: drain, Untrusted: true, Single: j.Kind == KindPage, OnStatus: setStatus,
	}
	if settings.Redis == "" && settings.Mode != capture.Classic {
		if options.Browser, err = env.Browser(ctx); err != nil {
			return progress, err
		}
	}
	if options.Single {
		options.Watch = func(preview capture.Progress) {
			store.live.with(j.ID, func(e *liveEntry) { e.live.Preview = &preview })
			store.Changes.Add(j.ID)
		}
	}
	progress, err = settings.Run(ctx, options)
	if hasEnded := err == nil || errors.Is(err, coordinator.ErrDrained); hasEnded && progress.Queued > 0 {
		pages, countErr := countQueued(ctx, settings)
		if countErr != nil {
			return progress, countErr
		}
		progress.Queued = cmp.Or(pages, progress.Queued) // sitemaps and feeds count only if nothing else is left
	}
	if progress.Outcomes != nil {
		setStatus(coordinator.Status{Progress: progress})
	}
	return progress, err
}

// finishCrawl records how the run ended, and what comes next: a repeat, or the verification of a single page.
func (j *Job) finishCrawl(failure error, now time.Time) {
	if failure != nil {
		j.State = Failed
		j.Error = failure.Error()
	}
	if comesBack := j.Repeats() && errors.Is(failure, errHostsDown); failure != nil && !comesBack {
		return
	}
	j.State = Finished
	j.Recrawl = false
	j.Limited = j.Kind == KindCrawl && failure == nil && j.Progress.Queued > 0
	j.planNextRun(now)
	if failure == nil {
		j.noteEmptiness()
	}
	if j.Kind == KindPage && j.Progress.captured() > 0 {
		j.QA = &QARun{ID: database.NewID(), State: Running, Patch: true, Verify: true}
	}
}

// noteEmptiness keeps a finished crawl that took nothing from passing for a success.
func (j *Job) noteEmptiness() {
	j.Error = ""
	if j.Kind == KindCrawl && j.Progress.captured() == 0 {
		j.Error = "No page was captured. Each page's own screen says why."
	}
}

func (p Progress) captured() int { return p.Outcomes[archive.Complete] + p.Outcomes[archive.Partial] }
