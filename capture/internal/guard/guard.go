// Package guard keeps a capture from changing anything on a site, and exploring from leaving a trace on later pages.
package guard

import (
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Guard keeps a page's capture from changing anything on a site. It is safe for concurrent use.
// This file decides on links and on Copal's own fetches, and browser.go on Chrome's requests.
// docs/logins.md and docs/behaviors.md state the rules.
type Guard struct {
	isLoggedIn func(*weburl.URL) bool
	allowed    []*regexp.Regexp
	evidence   *sideeffect.Evidence
	anonymous  bool // the whole page is asked for without the login
	location   atomic.Pointer[weburl.URL]

	mu          sync.Mutex
	intent      behaviors.Intent // 0 while the page is left to itself
	endpoints   map[string]bool  // that the page posts to with no control being used
	preferences map[string]bool  // that it has sent then, as name=value
	newFrames   map[string]bool  // the URLs and foreign origins of the documents that the present action has loaded
	refusals    int
	switched    bool // the present action has asked for another language, theme or the like
	costs       map[*httpclient.Request]cost
	pending     []*httpclient.Request // held back during the present action, and perhaps missed
}

// New returns the guard of one page. The operator's allowed rules overrule it.
func New(isLoggedIn func(*weburl.URL) bool, allowed []*regexp.Regexp, evidence *sideeffect.Evidence) *Guard {
	return &Guard{isLoggedIn: isLoggedIn, allowed: allowed, evidence: evidence}
}

// MakeAnonymous says, before any request, that the whole page is asked for without the login.
func (g *Guard) MakeAnonymous() { g.anonymous = true }

// IsLoggedIn reports whether the operator has credentials for u.
func (g *Guard) IsLoggedIn(u *weburl.URL) bool { return g.isLoggedIn(u) }

// Read takes in what a document shows of its links.
func (g *Guard) Read(document *extract.Document) {
	if document.Controls != nil {
		g.evidence.Read(document.Controls)
	}
}

// mustJudge reports whether a request for u needs judging on account of the login.
func (g *Guard) mustJudge(u *weburl.URL) bool {
	return g.isLoggedIn(u) && !sideeffect.IsAllowed(g.allowed, u)
}

// DecideLink is for a page or a file that a link leads to.
func (g *Guard) DecideLink(u *weburl.URL) recorder.Decision {
	if !g.mustJudge(u) {
		return recorder.Decision{}
	}
	return g.decisionOf(u, g.evidence.JudgeLink(u))
}

// DecideRedirect is for a URL that the site itself sends its reader on to.
func (g *Guard) DecideRedirect(u *weburl.URL) recorder.Decision {
	if !g.mustJudge(u) {
		return recorder.Decision{}
	}
	return g.decisionOf(u, g.evidence.JudgeRedirect(u))
}

// DecideResource is for what a page embeds, which any reader's browser would load. Only a command is doubtful there.
func (g *Guard) DecideResource(u *weburl.URL, kind recorder.Kind) recorder.Decision {
	if !g.mustJudge(u) {
		return recorder.Decision{}
	}
	judgement := sideeffect.Judge(sideeffect.Request{Method: "GET", URL: u})
	if g.evidence.IsLink(u) && (kind == recorder.Document || kind == recorder.Data) {
		judgement = g.evidence.JudgeLink(u)
	}
	if judgement.Verdict == sideeffect.Changes && kind != recorder.Document && kind != recorder.Data && kind != recorder.Beacon {
		judgement.Verdict = sideeffect.Unclear // a picture or a script, whose name may mislead
	}
	return g.decisionOf(u, judgement)
}

// WouldGetLogin reports whether a link to u would be followed in the operator's name.
func (g *Guard) WouldGetLogin(u *weburl.URL) bool {
	return g.isLoggedIn(u) && (!g.mustJudge(u) || g.evidence.JudgeLink(u).Verdict == sideeffect.Reads)
}

// decisionOf sends what is merely unclear without the login. A token or a command may work with no cookie, so that is not sent.
func (g *Guard) decisionOf(u *weburl.URL, judgement sideeffect.Judgement) recorder.Decision {
	switch {
	case judgement.Verdict == sideeffect.Reads, judgement.Verdict == sideeffect.Unclear && g.anonymous:
		return recorder.Decision{}
	case judgement.Verdict == sideeffect.Unclear:
		reason := "asked for without the login, since " + judgement.Reason
		return recorder.Decision{Anonymous: true, Reason: reason, Pattern: sideeffect.Pattern(u)}
	}
	return recorder.Decision{HoldBack: true, Reason: heldBack + judgement.Reason, Pattern: sideeffect.Pattern(u)}
}

const heldBack = "held back, since it might change something on the site: "
