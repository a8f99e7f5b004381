package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/guard"
	"github.com/copal-archive/copal/capture/internal/yield"
)

// closingTime is the time for reading a page whose own has run out.
const closingTime = 20 * time.Second

// A fatalError is not the page's failure, and would meet every other page too.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

func isFatal(err error) bool {
	_, fatal := errors.AsType[fatalError](err)
	return fatal
}

// render gives the page to the browser if that is its route, and once more if that crashes. It returns only fatal errors.
func (p *pageCapture) render(ctx context.Context) error {
	if p.page.Route != string(Browser) {
		return nil
	}
	allowance := time.Until(p.deadline)
	err := p.renderOnce(ctx, allowance)
	if errors.Is(err, browser.ErrCrashed) && ctx.Err() == nil {
		p.options.Log.Warn("trying the page again", "url", p.page.URL, "error", err)
		p.log.Note("The page was loaded twice, because " + err.Error() + ".")
		p.recording.DropUnanswered()
		err = p.renderOnce(ctx, allowance)
	}
	if isFatal(err) || ctx.Err() != nil {
		return err
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		p.log.MarkPartial(fmt.Sprintf("the page timeout of %v ran out (--page-timeout raises it)", p.options.PageTimeout))
	case err != nil:
		p.log.MarkPartial(err.Error())
	}
	return nil
}

func (p *pageCapture) renderOnce(ctx context.Context, allowance time.Duration) error {
	storage := p.storage()
	tab, closeTab, err := p.openTab(ctx, p.shim.Serve, browser.TabOptions{
		Traffic: p.recording, Cookies: p.jar.All(), Storage: storage, Scripts: p.behaviors.Scripts(), Urgent: p.request.Urgent,
		Date: p.source.capturedAt(), Seed: p.randomSeed(),
		BypassCSP: p.behaviors.RunsFlash() && p.embedsMovies(ctx), WatchLookups: p.sample != nil,
	})
	if errors.Is(err, browser.ErrCrashed) {
		return err
	} else if err != nil {
		return fatalError{err}
	}
	defer closeTab()
	p.deadline = time.Now().Add(allowance) // waiting for a tab is not the page's doing

	p.guard.Restrain(0) // the page may be loading for the second time
	supervisor := &guard.Supervisor{
		Guard: p.guard, Yield: yield.NewCounter(p.recording, p.guard.Location),
		Recording: p.recording, Tab: tab, Page: p.url, Known: p.knownFacts(),
	}
	r := &rendering{pageCapture: p, tab: tab, given: storage, supervisor: supervisor, explorer: p.behaviors.Begin(tab, supervisor)}
	defer r.readReport()
	r.explorer.Repeat(p.source.recordedActions())
	err = runUntil(ctx, p.deadline,
		r.doing("loading the page"), r.load, r.fetchNamed, r.enter, r.takeScreenshotUnlessMovie,
		r.doing("letting its scripts run"), r.drawSmall, r.wait, r.takeScreenshot, r.fetchNamed,
		r.doing("scrolling"), r.drawSmall, r.scrollUnlessWall, r.checkGate, r.snapshotDOM, r.fetchNamed, r.renewStorage, r.collectLookups,
		r.doing("trying its controls"), r.drawSmall, r.exploreUnlessWall,
		r.doing("fetching the rest"))
	if err != nil && !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, browser.ErrUnresponsive) {
		return err
	}
	closing := []step{r.collectReferences, r.collectForms, r.collectLookups, r.keepCookies}
	if err != nil {
		closing = []step{tab.StopScripts, r.takeScreenshot, r.collectReferences, r.collectForms, r.snapshotDOM, r.keepCookies}
	}
	closingErr := runUntil(ctx, time.Now().Add(max(closingTime, time.Until(p.deadline))), closing...)
	if isFatal(closingErr) {
		return closingErr
	}
	return cmp.Or(err, closingErr)
}

// randomSeed lets a replay draw the numbers that the capture did.
func (p *pageCapture) randomSeed() uint32 { return crc32.ChecksumIEEE([]byte(p.page.ID)) }

// embedsMovies reads the page's markup, unless that is slow to end: it may be a stream.
func (p *pageCapture) embedsMovies(ctx context.Context) bool {
	select {
	case <-p.main.Done():
		return p.fetcher.Parse(ctx, p.main).Movies
	case <-time.After(time.Second):
		return false
	}
}

func runUntil(ctx context.Context, deadline time.Time, steps ...step) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return runSteps(ctx, steps...)
}
