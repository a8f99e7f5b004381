package jobs

import (
	"context"
	"errors"
	"fmt"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/server/database"
)

// runCrawl captures a job's pages, until there are no more, drain is closed or ctx ends.
func runCrawl(ctx context.Context, env *Environment, store *Store, j *Job, drain <-chan struct{}) error {
	settings, err := env.settingsOf(j)
	if err != nil {
		return err
	}
	setStatus := func(s coordinator.Status) {
		store.live.setStatus(j.ID, s)
		store.Changes.Add(j.ID)
	}
	options := config.RunOptions{
		Log: env.Log.With("job", j.ID), Drain: drain, Browser: env.Browser, Untrusted: true, Single: j.Kind == KindPage, OnStatus: setStatus,
	}
	if options.Single {
		options.Watch = func(preview capture.Progress) {
			store.live.with(j.ID, func(e *liveEntry) { e.live.Preview = &preview })
			store.Changes.Add(j.ID)
		}
	}
	progress, err := settings.Run(ctx, options)
	if progress.Outcomes != nil {
		setStatus(coordinator.Status{Progress: progress})
	}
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

var errHostsDown = errors.New("pages are left on hosts that are down")

// finishCrawl records how runCrawl ended, and what comes next: a repeat, or the verification of a single page.
func (j *Job) finishCrawl(failure error) {
	if failure != nil {
		j.State = Failed
		j.Error = failure.Error()
	}
	if comesBack := j.Every != "" && errors.Is(failure, errHostsDown); failure != nil && !comesBack {
		return
	}
	j.State = Finished
	j.Recrawl = false
	_ = j.setRepeat(j.Every) // it was checked when it was set
	j.noteEmptiness()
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
