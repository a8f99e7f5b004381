package capture

import (
	"context"
	"slices"
	"time"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/capture/internal/verdict"
	"github.com/copal-archive/copal/internal/classify/botwall"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// A check runs in real time, since its server may refuse an answer that comes too soon.
const (
	checkWorkTime  = 30 * time.Second                       // for one that computes
	checkTimerTime = botwall.LongestRefresh + 2*time.Second // for one that only waits
	checkPoll      = 200 * time.Millisecond
	// checkIdlePolls is how many looks in a row must find a check idle. At one, its last request may be on its way.
	checkIdlePolls = 3
	maxCheckLoads  = 4 // of one URL; more are a loop
)

// arrive lets the page that is loading send its reader on, and gives it the time to pass a check.
func (r *rendering) arrive(ctx context.Context) error {
	first := r.viewOnceLoaded(ctx, r.main)
	if first.MayBeCheck() {
		return r.passCheck(ctx, first)
	}
	if err := r.tab.Settle(ctx, redirectTime); err != nil || !first.IsBare() {
		return err
	}
	// A check may have been written by a script, or lie behind a redirect, or be over already.
	shown, err := r.shownView(ctx)
	if err == nil && shown.IsWaiting() && !shown.MayBeCheck() {
		shown, err = r.viewAfter(ctx, botwall.LongestRefresh-redirectTime)
	}
	switch {
	case err != nil || shown == nil:
		return err
	case shown.MayBeCheck():
		return r.passCheck(ctx, shown)
	case shown.Replaces(first):
		r.leaveCheckBehind(shown.Exchange, shown.Exchange)
	}
	return nil
}

// viewAfter returns what the tab shows once some page time has gone by.
func (r *rendering) viewAfter(ctx context.Context, pageTime time.Duration) (*verdict.View, error) {
	if err := r.tab.Settle(ctx, pageTime); err != nil {
		return nil, err
	}
	return r.shownView(ctx)
}

// passCheck waits for the page behind a check, and makes sure that the archive has it under the page's own URL.
func (r *rendering) passCheck(ctx context.Context, check *verdict.View) error {
	isWall := check.Wall() != "" || botwall.IsRefusal(check.Exchange.State().Response.Status)
	page, err := r.awaitPage(ctx, check)
	if err != nil || page == nil || page == check.Exchange {
		return err
	}
	if url := page.Request.URL.String(); url == r.url.String() || url == r.main.Request.URL.String() {
		r.leaveCheckBehind(page, page)
		return nil
	}
	if !isWall || r.post != nil { // it was a redirect
		return nil
	}
	asked := len(r.requestsForPage())
	if err := r.tab.Navigate(ctx, r.url.WithFragment(), r.request.Referer); err != nil {
		return err
	}
	page, err = r.awaitPage(ctx, check)
	if requests := r.requestsForPage(); err == nil && page != nil && len(requests) > asked {
		r.leaveCheckBehind(requests[len(requests)-1], page)
	}
	return err
}

// leaveCheckBehind takes all that came before entered for the check's, and page for the page itself.
func (r *rendering) leaveCheckBehind(entered, page *recorder.Exchange) {
	exchanges := r.recording.Exchanges(0)
	r.check = slices.DeleteFunc(exchanges[:max(0, slices.Index(exchanges, entered))], r.isAuxiliary)
	for _, x := range r.check {
		if state := x.State(); state.Kind == recorder.Document && state.Response != nil && state.Response.Location() == "" {
			r.fetcher.SetNeed(x, resources.Auxiliary) // so that its links are not the page's
		}
	}
	r.entered = entered
	r.setMain(page)
	r.log.Note("The site checked the browser, and then showed the page.")
}

// awaitPage returns the document that the tab has settled on, or nil if that is still a wall or a check.
func (r *rendering) awaitPage(ctx context.Context, check *verdict.View) (*recorder.Exchange, error) {
	if err := r.awaitCheck(ctx, check); err != nil || r.isAtWall {
		return nil, err
	}
	shown, err := r.viewAfter(ctx, redirectTime)
	if err != nil || shown == nil {
		return nil, err
	}
	r.isAtWall = shown.Wall() != ""
	if r.isAtWall || shown.MayBeCheck() {
		return nil, nil
	}
	return shown.Exchange, nil
}

// awaitCheck returns when the tab shows no check, or one that is idle, loops, or has used up its time.
func (r *rendering) awaitCheck(ctx context.Context, check *verdict.View) error {
	shownAt, deadline := time.Now(), time.Now().Add(min(checkWorkTime, time.Until(r.deadline)/2))
	isInLoop := func() bool { return len(r.loadsOf(check.Exchange.Request.URL.String())) > maxCheckLoads }
	for idlePolls := 0; idlePolls < checkIdlePolls && time.Now().Before(deadline); {
		select {
		case <-time.After(checkPoll):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		activity, err := r.tab.Activity(ctx)
		if err != nil {
			return err
		}
		shown, err := r.shownView(ctx)
		if err != nil {
			return err
		}
		switch {
		case shown == nil, shown.Text == "" && activity.Working && !shown.MayBeCheck(): // the next document is on its way
			idlePolls = 0
		case !shown.MayBeCheck():
			return nil
		case shown.Exchange != check.Exchange:
			check, shownAt, idlePolls = shown, time.Now(), 0
		case activity.Working, (activity.HasTimer || shown.WillRefresh()) && time.Since(shownAt) < checkTimerTime:
			idlePolls = 0
		default:
			idlePolls++
		}
		if isInLoop() {
			break
		}
	}
	r.isAtWall = check.Wall() != ""
	return nil
}

// viewOnceLoaded returns what the markup of x shows, or nil if x is slow to end: it may be a stream.
func (r *rendering) viewOnceLoaded(ctx context.Context, x *recorder.Exchange) *verdict.View {
	select {
	case <-x.Done():
		return r.sourceView(ctx, x)
	case <-time.After(lookAhead):
	case <-ctx.Done():
	}
	return nil
}

// shownView returns what the tab shows now, or nil if that is not known.
func (r *rendering) shownView(ctx context.Context) (*verdict.View, error) {
	frame := r.mainFrame()
	if frame == nil {
		return nil, nil
	}
	d, err := frame.Document(ctx)
	if browser.IsRecoverable(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	loads := r.loadsOf(d.URL)
	if len(loads) == 0 {
		return nil, nil
	}
	x := loads[len(loads)-1]
	source := r.viewOnceLoaded(ctx, x)
	if source == nil {
		source = newView(ctx, x, new(extract.Document))
	}
	return r.renderedView(source, d), nil
}

// scrollUnlessWall looks again at a wall, which may have made way for the page without loading another document.
func (r *rendering) scrollUnlessWall(ctx context.Context) error {
	if r.isAtWall {
		if shown, err := r.shownView(ctx); err != nil || shown.Wall() != "" {
			return err
		}
	}
	return r.explorer.Scroll(ctx)
}

// exploreUnlessWall leaves a wall's controls alone: Copal answers no CAPTCHA.
func (r *rendering) exploreUnlessWall(ctx context.Context) error {
	if r.view(ctx).Wall() != "" {
		return nil
	}
	return r.explore(ctx)
}
