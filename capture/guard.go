package capture

import (
	"regexp"
	"sync"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A guard keeps a page's capture from changing anything on a site. It is safe for concurrent use.
// This file decides on links and on Copal's own fetches, and guard_browser.go on Chrome's requests.
// docs/logins.md and docs/behaviors.md state the rules.
type guard struct {
	isLoggedIn func(*weburl.URL) bool
	allowed    []*regexp.Regexp
	evidence   *sideeffect.Evidence
	anonymous  bool // the whole page is asked for without the login

	mu          sync.Mutex
	intent      behaviors.Intent // 0 while the page is left to itself
	endpoints   map[string]bool  // that the page posts to with no control being used
	preferences map[string]bool  // that it has sent then, as name=value
	newFrames   map[string]bool  // the URLs and foreign origins of the documents that the present move has loaded
	refusals    int
	switched    bool // the present move has asked for another language, theme or the like
	costs       map[*httpclient.Request]cost
	pending     []*httpclient.Request // held back during the present move, and perhaps missed
}

func (j *job) newGuard() *guard {
	var cookieValues []string
	if j.hasLogin(j.url) {
		for _, cookie := range j.jar.All() {
			cookieValues = append(cookieValues, cookie.Value)
		}
	}
	return &guard{isLoggedIn: j.hasLogin, allowed: j.options.AllowDoubtful, evidence: sideeffect.NewEvidence(j.url, cookieValues, j.knownFacts())}
}

// read takes in what a document shows of its links.
func (g *guard) read(document *extract.Document) {
	if document.Controls != nil {
		g.evidence.Read(document.Controls)
	}
}

// watches reports whether a request for u needs judging on account of the login.
func (g *guard) watches(u *weburl.URL) bool {
	return g.isLoggedIn(u) && !sideeffect.IsAllowed(g.allowed, u)
}

func (g *guard) decideLink(u *weburl.URL) recorder.Decision {
	if !g.watches(u) {
		return recorder.Decision{}
	}
	return g.decisionOf(u, g.evidence.JudgeLink(u))
}

func (g *guard) decideRedirect(u *weburl.URL) recorder.Decision {
	if !g.watches(u) {
		return recorder.Decision{}
	}
	return g.decisionOf(u, g.evidence.JudgeRedirect(u))
}

// decideResource is for what a page embeds, which any reader's browser would load. Only a command is doubtful there.
func (g *guard) decideResource(u *weburl.URL, kind recorder.Kind) recorder.Decision {
	if !g.watches(u) {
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

// wouldGetLogin reports whether a link to u would be followed in the operator's name.
func (g *guard) wouldGetLogin(u *weburl.URL) bool {
	return g.isLoggedIn(u) && (!g.watches(u) || g.evidence.JudgeLink(u).Verdict == sideeffect.Reads)
}

// decisionOf sends what is merely unclear as a stranger. A token or a command may work with no cookie, so that is not sent.
func (g *guard) decisionOf(u *weburl.URL, judgement sideeffect.Judgement) recorder.Decision {
	switch {
	case judgement.Verdict == sideeffect.Reads, judgement.Verdict == sideeffect.Unclear && g.anonymous:
		return recorder.Decision{}
	case judgement.Verdict == sideeffect.Unclear:
		return recorder.Decision{Anonymous: true, Reason: "asked for without the login, since " + judgement.Reason, Pattern: sideeffect.Pattern(u)}
	}
	return recorder.Decision{HoldBack: true, Reason: heldBack + judgement.Reason, Pattern: sideeffect.Pattern(u)}
}

const heldBack = "held back, since it might change something on the site: "
