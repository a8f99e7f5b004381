package capture

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/automode"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A job is the capture of one page.
type job struct {
	*Capturer
	request  Request
	url      *weburl.URL
	jar      *cookies.Jar
	visit    *recorder.Recording
	guard    *guard
	abandon  context.CancelCauseFunc
	deadline time.Time

	result          Result // what is for the crawl; Capture adds the page and its links
	sample          *automode.Sample
	post            *string // the fields with which the page is asked for, if by POST
	asKnown, simple bool    // it has not changed; the browser added nothing to it
	refusal         string  // why robots.txt keeps the page from being asked for
	page            archive.Page
	main            *recorder.Exchange // the page itself, after redirects
	failure         string             // why there is no page, if main does not say
	shortfalls      []string           // why the page is partial, besides what it lacks
	text            string
	completion      *completion
	original        *archive.Page // in replay, the page as it was captured
	replay          *Replay
	stage           stage
	sitting         *sitting          // if a person is browsing
	shown           *extract.Document // the page as the browser showed it
	shownAt         *weburl.URL       // where its scripts had moved it to by then
	wall            string            // how the page asks for a login, if it does
}

func (c *Capturer) newJob(r Request) (*job, error) {
	u, err := weburl.Parse(r.URL)
	if err != nil {
		return nil, err
	}
	return &job{
		Capturer: c, request: r, url: u, jar: cookies.New(c.profile.Cookies(r.Cookies)),
		page: archive.Page{ID: cmp.Or(r.ID, uuid.NewString()), URL: u.WithFragment(), Time: time.Now(), Seed: r.Seed},
	}, nil
}

// run takes the page. Of visit, the caller sets only what concerns replay.
func (j *job) run(ctx context.Context, visit recorder.Page) error {
	began, origin := time.Now(), j.url.Origin()
	if j.request.Seed && len(j.options.Header) > 0 {
		j.trusted.Store(origin, true)
	}
	if _, ok := j.trusted.Load(origin); ok {
		visit.Trusted = origin
	}
	j.chooseIdentity()
	visit.ID, visit.Cookies, visit.Anonymous = j.page.ID, j.jar, j.page.Anonymous
	if j.sitting == nil {
		visit.Decide = j.guard.decide
	}
	ctx, j.abandon = context.WithCancelCause(ctx)
	defer j.abandon(nil)
	j.visit, j.deadline = j.recorder.Record(ctx, visit), began.Add(j.options.PageTimeout)
	j.completion = newCompletion(ctx, j)
	j.stage.visit = j.visit
	j.fetchPage(ctx)
	j.search(ctx)
	if j.main == nil {
		j.page.Outcome, j.page.Reason = j.outcome()
		return j.visit.Finish(j.deadline, func(*recorder.Exchange) {})
	}
	defer j.reportSample()
	j.readLinksAhead(ctx)
	if j.route(ctx) == Browser {
		show := j.render
		if j.sitting != nil {
			show = j.sitting.hold
		}
		if err := show(ctx); err != nil {
			j.abandon(err)
		}
	}
	j.checkSession(ctx)
	j.findSitemaps(ctx)
	if err := j.visit.Finish(j.deadline, j.completion.ended); err != nil {
		return err
	}
	j.account()
	j.listAnonymous()
	j.accountForFlash()
	j.judge()
	j.page.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	if j.request.Index || j.asKnown {
		return nil
	}
	return j.keep("text", "text/plain; charset=utf-8", []byte(j.text))
}

func (j *job) note(text string) {
	const maxNotes = 100
	if len(j.page.Notes) < maxNotes && !slices.Contains(j.page.Notes, text) {
		j.page.Notes = append(j.page.Notes, text)
	}
}

func (j *job) fallShort(reason string) {
	if !slices.Contains(j.shortfalls, reason) {
		j.shortfalls = append(j.shortfalls, reason)
	}
}
