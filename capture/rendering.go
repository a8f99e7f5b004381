package capture

import (
	"context"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/guard"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/classify/outline"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A rendering is a page in a tab.
type rendering struct {
	*pageCapture
	tab        *browser.Tab
	supervisor *guard.Supervisor
	explorer   *behaviors.Session
	given      map[string]browser.Storage // by the profile, for each origin

	isAtWall                   bool // a check has not let it through
	hasScreenshot, hasSnapshot bool
	thumbnail                  []byte
}

// A renderedPage is the page as the browser showed it.
type renderedPage struct {
	markup   *extract.Document
	location *weburl.URL // where its scripts had moved it to by then

	document *browser.Document // with no more HTML than an outline reads
}

// load shows the page, lets it pass a check or send its reader on if it does so at once, and then holds it in place.
func (r *rendering) load(ctx context.Context) error {
	if err := r.tab.Navigate(ctx, r.shim.Address(r.main.Request.URL), r.request.Referer); err != nil {
		return err
	}
	if err := r.arrive(ctx); err != nil {
		return err
	}
	if err := r.tab.BlockNavigation(ctx); err != nil {
		return err
	}
	return r.tab.Settle(ctx, beforeScreenshot-redirectTime)
}

// wait lets the page do all that it would for a reader who did nothing.
func (r *rendering) wait(ctx context.Context) error {
	defer r.supervisor.Yield.LearnPolls()()
	return r.tab.Settle(ctx, idleTime-beforeScreenshot)
}

// drawSmall makes frames cheap while nobody looks at them.
func (r *rendering) drawSmall(context.Context) error {
	r.tab.DrawSmall()
	return nil
}

// fetchNamed starts to fetch what the page names, with the cookies that it has by now.
func (r *rendering) fetchNamed(ctx context.Context) error {
	if err := r.keepCookies(ctx); err != nil {
		return err
	}
	r.fetcher.FetchNamed()
	return nil
}

// snapshotDOM keeps the page as it stands before anything is clicked.
func (r *rendering) snapshotDOM(ctx context.Context) error {
	if r.hasSnapshot {
		return nil
	}
	r.hasSnapshot = true
	var texts []string
	var markup string
	err := r.eachDocument(ctx, func(frame *browser.Frame, d browser.Document) {
		if frame.Main() {
			r.page.Title, markup = d.Title, d.HTML
			r.adoptDocument(d.URL)
			r.rendered.document = &browser.Document{Title: d.Title, Text: d.Text, HTML: d.HTML[:min(len(d.HTML), outline.MaxMarkup)]}
			r.rendered.location, _ = weburl.Parse(d.Location)
		}
		texts = append(texts, d.Text)
	})
	r.text = strings.TrimSpace(strings.Join(texts, "\n\n"))
	if err != nil {
		return err
	}
	return r.takeRenditions(ctx, markup)
}

// adoptDocument makes the document that the tab ended up with the page itself.
func (r *rendering) adoptDocument(url string) {
	if loads := r.loadsOf(url); len(loads) > 0 {
		r.setMain(loads[len(loads)-1])
	}
}

// loadsOf returns the answered requests for the document at url.
func (p *pageCapture) loadsOf(url string) []*recorder.Exchange {
	u, err := weburl.Parse(url)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(p.recording.Exchanges(0), func(x *recorder.Exchange) bool {
		state := x.State()
		return state.Kind != recorder.Document || state.Response == nil || x.Request.URL.String() != u.String()
	})
}

// collectReferences looks once more at the documents, if the behaviors may have changed them.
func (r *rendering) collectReferences(ctx context.Context) error {
	if !r.hasSnapshot || !r.explorer.Acted() {
		return nil
	}
	return r.eachDocument(ctx, func(*browser.Frame, browser.Document) {})
}

// eachDocument shows every frame's document to use, and gives what it names to the fetcher.
func (r *rendering) eachDocument(ctx context.Context, use func(*browser.Frame, browser.Document)) error {
	for _, frame := range r.tab.Frames() {
		d, err := frame.Document(ctx)
		if browser.IsRecoverable(err) {
			continue
		} else if err != nil {
			return err
		}
		use(frame, d)
		markup := r.fetcher.AddRendered(d)
		if markup == nil {
			continue
		}
		r.otherTexts = append(r.otherTexts, markup.Text)
		if frame.Main() && r.rendered.markup == nil {
			markup.Text = d.Text
			r.rendered.markup = markup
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

func (r *rendering) keepCookies(ctx context.Context) error {
	lasting, err := r.supervisor.LastingCookies(ctx)
	if err == nil {
		r.jar.Replace(lasting)
	}
	return err
}

func (r *rendering) readReport() {
	r.result.Learned = append(r.result.Learned, r.supervisor.Learned...)
	report := r.explorer.Report()
	r.page.Actions, r.page.ScriptErrors = nil, r.tab.ScriptErrors()
	for _, action := range report.Actions {
		r.page.Actions = append(r.page.Actions, archive.Action(action))
	}
	for _, limit := range report.Limits {
		r.log.MarkPartial(limit)
	}
	r.fetcher.AddFound(report)
	for _, snapshot := range report.Glimpses {
		r.otherTexts = append(r.otherTexts, snapshot.Text)
	}
}
