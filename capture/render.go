package capture

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/net/proxy"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// lastLook is the time for taking down a page whose own has run out.
const lastLook = 5 * time.Second

// A fatalError is not the page's fault, and would meet every other page too.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// render gives the page to the browser, and once more if that crashes. It returns only fatal errors.
func (j *job) render(ctx context.Context) error {
	allowance := time.Until(j.deadline)
	err := j.renderOnce(ctx, allowance)
	if errors.Is(err, browser.ErrCrashed) && ctx.Err() == nil {
		j.options.Log.Warn("trying the page again", "url", j.page.URL, "error", err)
		j.note("The page was loaded twice, because " + err.Error() + ".")
		j.visit.DropUnanswered()
		err = j.renderOnce(ctx, allowance)
	}
	if _, fatal := errors.AsType[fatalError](err); fatal || ctx.Err() != nil {
		return err
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		j.fallShort(fmt.Sprintf("the page timeout of %v ran out (--page-timeout raises it)", j.options.PageTimeout))
	case err != nil:
		j.fallShort(err.Error())
	}
	return nil
}

func (j *job) renderOnce(ctx context.Context, allowance time.Duration) error {
	listener, err := proxy.Listen(j.identity, j.stage.serve)
	if err != nil {
		return fatalError{err}
	}
	defer j.client.BlockOwnListener(listener.Address())()
	defer listener.Close() // after the tab, which sends beacons as it closes

	var date time.Time
	if j.original != nil {
		date = j.original.Time
	}
	storage := j.storage()
	tab, err := j.pool.Open(ctx, browser.TabOptions{
		Proxy: listener.Address().String(), Traffic: j.visit, Device: j.device, Cookies: j.jar.All(), Scripts: j.behaviors.Scripts(),
		Storage: storage, Urgent: j.request.Urgent,
		Date: date, Seed: crc32.ChecksumIEEE([]byte(j.page.ID)), // so that a replay draws the numbers that the capture did
		BypassCSP: j.behaviors.RunsFlash() && j.embedsMovies(ctx),
	})
	if errors.Is(err, browser.ErrCrashed) {
		return err
	} else if err != nil {
		return fatalError{err}
	}
	defer tab.Close()

	j.deadline = time.Now().Add(allowance) // waiting for a tab is not the page's doing
	watch := newWatch(j.visit, j.guard)
	traces := &traces{watch: watch, job: j, tab: tab}
	r := &rendering{job: j, tab: tab, watch: watch, given: storage, explorer: j.behaviors.Begin(tab, traces)}
	defer r.takeReport()
	err = runSteps(ctx, j.deadline,
		r.doing("loading the page"), r.load, r.explorer.Unveil, r.takeScreenshot,
		r.doing("letting its scripts run"), r.wait,
		r.doing("scrolling"), r.explorer.Scroll, r.takeDown, r.renewStorage,
		r.doing("trying its controls"), r.explorer.Explore,
		r.doing("fetching the rest"))
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	closing := []step{r.collectReferences, traces.keepCookies}
	if err != nil {
		closing = append(closing, r.takeScreenshot, r.takeDown)
	}
	return firstError(err, runSteps(ctx, time.Now().Add(max(lastLook, time.Until(j.deadline))), closing...))
}

// A rendering is a page in a tab.
type rendering struct {
	*job
	tab      *browser.Tab
	watch    *watch
	explorer *behaviors.Session
	given    map[string]browser.Storage // by the profile, for each origin

	pictured, takenDown bool
	thumbnail           []byte
}

type step func(context.Context) error

func runSteps(ctx context.Context, deadline time.Time, steps ...step) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for _, s := range steps {
		if err := s(ctx); err != nil && !browser.Passing(err) {
			return err
		}
	}
	return nil
}

func firstError(a, b error) error {
	if _, fatal := errors.AsType[fatalError](b); fatal || a == nil {
		return b
	}
	return a
}

// load shows the page, lets it send its reader on if it does so at once, and then holds it in place.
func (r *rendering) load(ctx context.Context) error {
	if err := r.tab.Navigate(ctx, r.stage.address(r.main.Request.URL), r.request.Referer); err != nil {
		return err
	}
	if err := r.tab.Settle(ctx, landing); err != nil {
		return err
	}
	if err := r.tab.Pin(ctx); err != nil {
		return err
	}
	return r.tab.Settle(ctx, firstLook-landing)
}

// wait lets the page do all that it would for a reader who did nothing.
func (r *rendering) wait(ctx context.Context) error {
	defer r.watch.learnPolls()()
	return r.tab.Settle(ctx, horizon-firstLook)
}

// takeDown keeps the page as it stands before anything is clicked.
func (r *rendering) takeDown(ctx context.Context) error {
	if r.takenDown {
		return nil
	}
	r.takenDown = true
	var texts []string
	var markup string
	err := r.eachDocument(ctx, func(frame *browser.Frame, d browser.Document) {
		if frame.Main() {
			r.page.Title, markup = d.Title, d.HTML
			r.follow(d.URL)
			r.shownAt, _ = weburl.Parse(d.Location)
		}
		texts = append(texts, d.Text)
	})
	r.text = strings.TrimSpace(strings.Join(texts, "\n\n"))
	if err != nil {
		return err
	}
	return r.takeRenditions(ctx, markup)
}

// follow makes the document that the tab ended up with the page itself.
func (r *rendering) follow(url string) {
	u, err := weburl.Parse(url)
	if err != nil {
		return
	}
	for _, x := range r.visit.Exchanges(0) {
		if state := x.State(); state.Kind == recorder.Document && state.Head != nil && x.Request.URL.String() == u.String() {
			r.main = x
		}
	}
}

// collectReferences looks once more at the documents, if the behaviors may have changed them.
func (r *rendering) collectReferences(ctx context.Context) error {
	if !r.takenDown || !r.explorer.Moved() {
		return nil
	}
	return r.eachDocument(ctx, func(*browser.Frame, browser.Document) {})
}

// eachDocument shows every frame's document to use, and gives what it names to the completion.
func (r *rendering) eachDocument(ctx context.Context, use func(*browser.Frame, browser.Document)) error {
	for _, frame := range r.tab.Frames() {
		d, err := frame.Document(ctx)
		if browser.Passing(err) {
			continue
		} else if err != nil {
			return err
		}
		use(frame, d)
		if markup := r.completion.addRendered(d); frame.Main() && r.shown == nil && markup != nil {
			markup.Text = d.Text
			r.shown = markup
		}
	}
	return nil
}

// renewStorage keeps the tokens that the page has renewed while it loaded.
func (r *rendering) renewStorage(ctx context.Context) error {
	for _, frame := range r.tab.Frames() {
		given, ok := r.given[frame.Origin()]
		if !ok || !frame.Main() {
			continue
		}
		state, err := frame.State(ctx)
		if err != nil {
			return err
		}
		r.profile.RenewStorage(frame.Origin(), profile.Storage(given), profile.Storage(state.Storage))
	}
	return nil
}

func (r *rendering) takeReport() {
	report := r.explorer.Report()
	r.page.Actions, r.page.ScriptErrors = nil, r.tab.ScriptErrors()
	for _, action := range report.Actions {
		r.page.Actions = append(r.page.Actions, archive.Action(action))
	}
	for _, limit := range report.Limits {
		r.fallShort(limit)
	}
	r.completion.addFound(report)
}
