package capture

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxDoubtful bounds the doubtful links in one page's record.
const maxDoubtful = 1000

// chooseIdentity has a page whose link is unclear asked for without the login, with all that it loads.
func (p *pageCapture) chooseIdentity() {
	if decision := p.firstDecision(); decision.Anonymous {
		p.makeAnonymous()
		p.listDoubtful(p.url.String(), "link", decision)
	}
}

func (p *pageCapture) makeAnonymous() {
	p.page.Anonymous = true
	p.jar = cookies.New(nil)
	p.guard.MakeAnonymous()
}

// refusesRedirect reports whether the login keeps the page from going on to next, and leaves the reason in p.
func (p *pageCapture) refusesRedirect(next *weburl.URL, last recorder.Decision) bool {
	shown := sideeffect.WithoutTokens(next.String())
	switch decision := p.guard.DecideRedirect(next); {
	case (last.Anonymous || p.page.Anonymous) && p.guard.WouldGetLogin(next): // an anonymous copy of it would hide the right one
		p.refusal = "it was asked for without the login, and then redirects to " + shown
	case decision.HoldBack:
		p.refusal = "it redirects to " + shown + ", which is " + decision.Reason
		p.listDoubtful(next.String(), "link", decision)
	}
	return p.refusal != ""
}

// firstDecision is on the page's own URL. The operator answers for a seed.
func (p *pageCapture) firstDecision() recorder.Decision {
	if !p.source.isLive() && p.forms.from.MayBeCut() {
		return recorder.Decision{HoldBack: true, Reason: "the page's record holds only the start of its form, so only a new crawl can send it"}
	}
	if p.request.Seed || p.request.ChangesSince != nil || p.post != nil {
		return recorder.Decision{}
	}
	return p.guard.DecideLink(p.url)
}

// readLinksAhead lets the guard know the page's links before the browser can ask for one.
func (p *pageCapture) readLinksAhead(ctx context.Context) error {
	if !p.hasResponse() || !p.hasLogin(p.main.Request.URL) || p.options.Mode == Classic {
		return nil
	}
	select {
	case <-p.main.Done():
		p.fetcher.Parse(ctx, p.main)
	case <-time.After(lookAhead): // it may be a stream
	case <-ctx.Done():
	}
	return nil
}

// sortLinks parts the links that a crawl may follow from those that it must not, which it lists in the page's record.
func (p *pageCapture) sortLinks(links []string) (followed, withheld []string) {
	if !p.credentialHeader && len(p.options.Profiles) == 0 {
		return links, nil
	}
	listed := len(p.log.Problems)
	for _, link := range links {
		u, err := weburl.Parse(link)
		if err != nil {
			continue
		}
		decision := p.guard.DecideLink(u)
		if !decision.HoldBack {
			followed = append(followed, link)
			continue
		}
		withheld = append(withheld, link)
		if len(withheld) <= maxDoubtful {
			p.listDoubtful(link, "link", decision)
		}
	}
	if len(withheld) > maxDoubtful {
		p.log.Note(fmt.Sprintf("%d doubtful links were not followed. The first %d are listed.", len(withheld), maxDoubtful))
	}
	p.page.Notes = p.log.Notes
	p.page.Problems = append(p.page.Problems, p.log.Problems[listed:]...)
	return followed, withheld
}

func (p *pageCapture) listDoubtful(url, kind string, decision recorder.Decision) {
	if slices.ContainsFunc(p.log.Problems, func(listed archive.Problem) bool { return listed.URL == url }) {
		return
	}
	problem := archive.Problem{URL: url, Type: kind, Cause: archive.Refused, Reason: decision.Reason, Pattern: decision.Pattern}
	if decision.Anonymous {
		problem.Cause = archive.Anonymous
	}
	p.log.Problems = append(p.log.Problems, problem)
}

// listAnonymous lists the requests that went without the login, though the page had it.
func (p *pageCapture) listAnonymous() {
	for _, x := range p.recording.Exchanges(0) {
		if state := x.State(); state.Decision.Anonymous && state.Decision.Pattern != "" && state.Replayed == nil {
			p.page.Anonymous = p.page.Anonymous || x == p.main
			p.listDoubtful(x.Request.URL.String(), string(state.Kind), state.Decision)
		}
	}
}
