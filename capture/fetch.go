package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// fetchPage follows the page's redirects, and leaves its last exchange in j.main.
func (j *job) fetchPage(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, j.deadline)
	defer cancel()
	referer, _ := weburl.Parse(j.request.Referer) // nil for a seed
	var decision recorder.Decision
	if j.main == nil { // or it is the result of the operator's own search
		decision = j.firstDecision()
	}
	if decision.HoldBack && j.replay == nil {
		j.refusal, j.result.Unasked = decision.Reason, true
		j.listDoubtful(j.url.String(), "link", decision)
		return
	}
	asked := map[string]bool{} // with the cookies that were sent

	for u, post, hop := j.url, j.post, 0; ; hop++ {
		if j.forbids(ctx, u) {
			return
		}
		asked[u.String()+j.jar.Header(u)] = post == nil
		j.main = j.visit.Get(recorder.FetchRequest{
			URL: u, Kind: recorder.Document, Referer: referer, Main: true, Again: true, Known: j.request.Known, Post: post, Decision: decision,
		})
		head, err := j.main.Head(ctx)
		if other := j.otherScheme(err); hop == 0 && other != nil {
			j.note(fmt.Sprintf("Over %s, %v, so %s was tried.", u.Scheme, err, other.Scheme))
			j.completion.leads[j.main] = lead{optional: true}
			u = other
			continue
		}
		if err != nil || head.Location() == "" {
			return
		}
		next, err := u.Resolve(head.Location())
		if err != nil {
			j.failure = fmt.Sprintf("it redirects to %.200q, which is no http or https URL", head.Location())
			return
		}
		wasAnonymous := decision.Anonymous || j.page.Anonymous
		decision = j.guard.decideRedirect(next)
		switch {
		case wasAnonymous && j.replay == nil && j.guard.wouldGetLogin(next): // a stranger's copy of it would hide the right one
			j.refusal = "it was asked for without the login, and then redirects to " + sideeffect.WithoutTokens(next.String())
		case asked[next.String()+j.jar.Header(next)]: // a site may set a cookie and send its visitor back
			j.failure = "it redirects in a loop, through " + next.String()
		case decision.HoldBack && j.replay == nil:
			j.refusal = "it redirects to " + sideeffect.WithoutTokens(next.String()) + ", which is " + decision.Reason
			j.listDoubtful(next.String(), "link", decision)
		case hop == maxRedirects:
			j.failure = fmt.Sprintf("it redirects more than %d times", maxRedirects)
		default:
			inheriting := *next
			inheriting.Fragment = cmp.Or(next.Fragment, u.Fragment)
			if u = &inheriting; head.Status < http.StatusTemporaryRedirect {
				post = nil
			}
			continue
		}
		return
	}
}

// otherScheme returns a seed's other form if the site does not speak this one: seeds often come without a scheme.
func (j *job) otherScheme(err error) *weburl.URL {
	fault, ok := errors.AsType[*recorder.Failure](err)
	if !ok || fault.Cause != archive.Unanswered || !fault.WrongScheme || !j.request.Seed || j.replay != nil || j.url.Authority() == j.url.Address() {
		return nil
	}
	other := *j.url
	if other.Scheme, other.Port = "http", 80; j.url.Scheme == "http" {
		other.Scheme, other.Port = "https", 443
	}
	return &other
}
