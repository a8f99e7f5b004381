package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const maxRedirects = 20

// A navigation is the way to a page, through its redirects.
type navigation struct {
	url     *weburl.URL
	post    *string            // the fields with which the page is asked for, if by POST
	main    *recorder.Exchange // the page itself, after redirects
	failure string             // why there is no page, if main does not say
	refusal string             // why a rule keeps the page from being asked for

	leftUnread bool // a resource was expected, and what came is an error page or a postponed page

	forms   pageForms
	gate    string             // what an entry gate that could not be passed asks for
	entered *recorder.Exchange // the request for the page that followed a gate or a check, if any

	check []*recorder.Exchange // those of a check that the browser has passed
}

func (p *pageCapture) setMain(x *recorder.Exchange) {
	p.main, p.fetcher.Main = x, x
	p.guard.SetLocation(x.Request.URL)
}

// hasResponse reports whether the page itself has been answered.
func (n *navigation) hasResponse() bool { return n.main != nil && n.main.State().Response != nil }

// fetchPage follows the page's redirects, and leaves its last exchange in p.main.
func (p *pageCapture) fetchPage(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, p.deadline)
	defer cancel()
	defer watchForSilence(p.request)()
	request := recorder.FetchRequest{URL: p.url, Kind: recorder.Document, Main: true, Again: true, Known: p.request.Known, Post: p.post}
	request.Referer, _ = weburl.Parse(p.request.Referer) // nil for a seed
	if p.main == nil {                                   // or it is the result of the operator's own search
		request.Decision = p.firstDecision()
	}
	if request.Decision.HoldBack && p.source.isLive() {
		p.refusal, p.result.Unasked = request.Decision.Reason, true
		p.listDoubtful(p.url.String(), "link", request.Decision)
		return
	}
	asked := map[string]bool{} // with the cookies that were sent
	for hop := 0; !p.robotsForbids(ctx, request.URL); hop++ {
		asked[request.URL.String()+p.jar.Header(request.URL)] = request.Post == nil
		p.setMain(p.recording.Get(request))
		response, err := p.main.AwaitResponse(ctx)
		if other := p.otherScheme(err); hop == 0 && other != nil {
			p.log.Note(fmt.Sprintf("Over %s, %v, so %s was tried.", request.URL.Scheme, err, other.Scheme))
			p.fetcher.SetNeed(p.main, resources.Optional)
			request.URL = other
			continue
		}
		if err != nil || response.Location() == "" {
			return
		}
		next, err := request.URL.Resolve(response.Location())
		switch {
		case err != nil:
			p.failure = fmt.Sprintf("it redirects to %.200q, which is no http, https or ftp URL", response.Location())
		case asked[next.String()+p.jar.Header(next)]: // a site may set a cookie and send its visitor back
			p.failure = "it redirects in a loop, through " + next.String()
		case p.source.isLive() && p.refusesRedirect(next, request.Decision):
		case hop == maxRedirects:
			p.failure = fmt.Sprintf("it redirects more than %d times", maxRedirects)
		default:
			request = redirected(request, next, response.Status)
			request.Decision = p.guard.DecideRedirect(next)
			continue
		}
		return
	}
}

func redirected(request recorder.FetchRequest, to *weburl.URL, status int) recorder.FetchRequest {
	next := *to
	next.Fragment = cmp.Or(to.Fragment, request.URL.Fragment)
	request.URL = &next
	if status < http.StatusTemporaryRedirect {
		request.Post = nil
	}
	return request
}

// otherScheme returns a seed's other form if the site does not speak this one: seeds often come without a scheme.
func (p *pageCapture) otherScheme(err error) *weburl.URL {
	failure, ok := errors.AsType[*recorder.Failure](err)
	if !ok || failure.Cause != archive.Unanswered || !failure.WrongScheme {
		return nil
	}
	if !p.request.Seed || !p.source.isLive() || p.url.Authority() == p.url.Address() || p.url.IsFTP() {
		return nil
	}
	other := *p.url
	other.Scheme, other.Port = "http", 80
	if p.url.Scheme == "http" {
		other.Scheme, other.Port = "https", 443
	}
	return &other
}

// robotsForbids reports whether robots.txt keeps the page from asking for u, and leaves the reason in p.
func (p *pageCapture) robotsForbids(ctx context.Context, u *weburl.URL) bool {
	if !p.request.Robots || u.IsFTP() {
		return false
	}
	file, err := p.robots.Of(ctx, u, p.getAuxiliary)
	if err != nil {
		p.failure = "robots.txt could not be had, which forbids everything (--robots ignore overrules that): " + err.Error()
		p.result.Retry = true
		if u.Origin() == p.url.Origin() {
			p.result.Unavailable = "robots.txt could not be had: " + err.Error()
		}
		return true
	}
	if file != nil && u.Origin() == p.url.Origin() {
		p.result.CrawlDelay = file.Delay
	}
	rule, forbidden := file.Forbids(u)
	if forbidden {
		p.refusal = fmt.Sprintf("robots.txt forbids %s (%s)", u.Target, rule)
		p.result.Unasked = p.main == nil
	}
	return forbidden
}
