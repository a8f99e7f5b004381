package capture

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/flash"
	"github.com/copal-archive/copal/capture/internal/guard"
	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/capture/internal/verdict"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A pageCapture is one page on its way through the steps of a capture or a replay.
type pageCapture struct {
	*Capturer
	request Request
	source  pageSource
	page    archive.Page
	log     pagelog.Log
	result  Result // what is for the crawl
	text    string

	otherTexts []string // that its markup holds, or that its controls have shown

	jar       *cookies.Jar
	evidence  *sideeffect.Evidence
	guard     *guard.Guard
	recording *recorder.Recording
	shim      *flash.Shim
	fetcher   *resources.Fetcher
	deadline  time.Time

	navigation
	routing
	rendered renderedPage
	wall     string // how the page asks for a login, if it does

	isSoftFailure bool // it has a good status, and says that the site has failed
}

// A step is one thing that is done to a page. What goes wrong with the page itself is no error.
type step func(context.Context) error

func (c *Capturer) newPageCapture(r Request, source pageSource) (*pageCapture, error) {
	u, err := weburl.Parse(r.URL)
	if err != nil {
		return nil, err
	}
	p := &pageCapture{
		Capturer: c, request: r, source: source, navigation: navigation{url: u}, jar: cookies.New(c.profile.Cookies(r.Cookies)),
		page: archive.Page{ID: cmp.Or(r.ID, uuid.NewString()), URL: u.WithFragment(), Time: time.Now(), Seed: r.Seed},
	}
	if r.Seed && len(c.options.Header) > 0 {
		c.trusted.Store(u.Origin(), true)
	}
	p.evidence = sideeffect.NewEvidence(u, p.cookieValues(), p.knownFacts())
	p.guard = guard.New(c.hasLogin, c.options.AllowDoubtful, p.evidence)
	return p, nil
}

// run fetches the page, takes it through the steps if there is one, fetches its resources and judges it.
func (p *pageCapture) run(ctx context.Context, settings recorder.Page, steps ...step) (*verdict.Capture, error) {
	began := time.Now()
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	p.deadline = began.Add(p.options.PageTimeout)
	p.startRecording(ctx, settings)

	p.fetchPage(ctx)
	p.search(ctx)
	if p.main != nil {
		if err := runSteps(ctx, steps...); err != nil {
			abandon(err)
		}
	}
	if err := p.recording.Finish(p.deadline, p.followUp); err != nil {
		return nil, err
	}
	judged := p.judge(ctx)
	if p.main != nil {
		p.page.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	}
	return judged, nil
}

func runSteps(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		if err := s(ctx); err != nil && !browser.IsRecoverable(err) {
			return err
		}
	}
	return nil
}

func (p *pageCapture) startRecording(ctx context.Context, settings recorder.Page) {
	settings.ID, settings.Cookies, settings.Anonymous, settings.Source = p.page.ID, p.jar, p.page.Anonymous, p.source.responses()
	settings.URL = p.url
	if _, ok := p.trusted.Load(p.url.Origin()); ok {
		settings.Trusted = p.url.Origin()
	}
	p.recording = p.recorder.Record(ctx, settings)
	p.shim = flash.NewShim(p.recording)
	o, r, capturedAt := &p.options, &p.request, p.source.capturedAt()
	p.fetcher = resources.NewFetcher(ctx, resources.Options{
		URL: p.url, Recording: p.recording, Guard: p.guard, Shim: p.shim, Log: &p.log, Cache: p.parsed, PagePaths: p.pagePaths,
		NoLinkedFiles: o.NoLinkedFiles, NoMedia: o.Media == NoMedia, AllMedia: o.Media == AllMedia,
		MaxMedia: o.MaxMedia, LiveTime: o.LiveTime, MaxTiles: o.MaxTiles, CapturedAt: capturedAt, FollowsLinks: !r.Alone && p.source.isLive(),
		WantsShape: o.Mode == Auto && p.source.isLive(), WantsFeeds: r.Sitemaps, IsFeed: r.Index, ChangesSince: r.ChangesSince,
	})
}

func (p *pageCapture) followUp(x *recorder.Exchange) {
	if p.main != nil && !p.leftUnread {
		p.fetcher.FollowUp(x)
	}
}

// judge completes the page's record.
func (p *pageCapture) judge(ctx context.Context) *verdict.Capture {
	if markup := p.fetcher.Markup(); markup != nil {
		p.page.Title, p.text = cmp.Or(p.page.Title, markup.Title), cmp.Or(p.text, markup.Text)
	}
	p.page.Emulator = p.shim.Describe(&p.log, p.fetcher.HasMovies)
	p.listAnonymous()
	judged := &verdict.Capture{
		Page: &p.page, URL: p.url, Seed: p.request.Seed, Main: p.main, Exchanges: p.recording.Exchanges(0), Text: p.text,
		Fetcher: p.fetcher, Guard: p.guard, Log: &p.log,
		Failure: p.failure, Refusal: p.refusal, LoginWall: p.wall, SessionLost: p.result.SessionLost != "",
		Gate: p.gate, Entered: p.entered, Check: p.check, View: p.view(ctx),
	}
	judged.Judge()
	p.isSoftFailure = judged.IsSoftFailure()
	return judged
}

// knownFacts returns those of the page's site. Some may come twice.
func (p *pageCapture) knownFacts() []string {
	return slices.Concat(p.request.Facts, p.facts.Of(p.url.Site()))
}

// getAuxiliary fetches something that is needed for the page, but is no part of it.
func (p *pageCapture) getAuxiliary(r recorder.FetchRequest) *recorder.Exchange {
	x := p.recording.Get(r)
	p.fetcher.SetNeed(x, resources.Auxiliary)
	return x
}

func (p *pageCapture) isAuxiliary(x *recorder.Exchange) bool {
	return p.fetcher.ReasonFor(x).Need == resources.Auxiliary
}
