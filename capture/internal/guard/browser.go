package guard

import (
	"net/http"
	"strings"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// Restrain implements behaviors.Network.
func (g *Guard) Restrain(intent behaviors.Intent) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.intent, g.newFrames, g.switched = intent, nil, false
}

// A chromeRequest is one of Chrome's requests, in the light of what the behaviors are doing.
type chromeRequest struct {
	sideeffect.Request
	sent     *httpclient.Request
	kind     recorder.Kind
	intent   behaviors.Intent
	loggedIn bool
}

// followsAction reports whether a control or a player may have caused the request.
func (r chromeRequest) followsAction() bool { return r.intent != 0 && r.intent != behaviors.Looking }

// Decide says what becomes of one of Chrome's requests.
func (g *Guard) Decide(sent *httpclient.Request, kind recorder.Kind) recorder.Decision {
	if kind == recorder.Socket || sent.Method == http.MethodOptions || sideeffect.IsAllowed(g.allowed, sent.URL) {
		return recorder.Decision{}
	}
	r := chromeRequest{Request: withBody(sent), sent: sent, kind: kind, loggedIn: g.isLoggedIn(sent.URL) && !g.anonymous}
	r.intent = g.intentBehind(r)

	var decision recorder.Decision
	judgement := sideeffect.Judge(r.Request)
	if sent.Repeatable() {
		decision = g.decideGet(r, judgement)
	} else if !g.maySend(r, judgement.Verdict) {
		decision = recorder.Decision{HoldBack: true, Reason: heldBack + judgement.Reason, Pattern: sideeffect.Pattern(r.URL)}
	}
	// A site may keep a preference in its session, where no dropping of cookies would undo it.
	if g.notePreferences(r) && !decision.HoldBack && !decision.Anonymous {
		decision = recorder.Decision{Anonymous: true, Reason: "asked for without cookies, since it chooses a preference"}
		decision.HoldBack = r.loggedIn && !sent.Repeatable()
	}
	if decision.HoldBack {
		g.noteHeldBack(r, judgement.Verdict)
	}
	return decision
}

// intentBehind returns that of the present action, unless the request is a new frame's, which is only loading.
func (g *Guard) intentBehind(r chromeRequest) behaviors.Intent {
	g.mu.Lock()
	defer g.mu.Unlock()
	referer := r.sent.Header.Get("Referer")
	if r.kind != recorder.Document && (g.newFrames[referer] || g.newFrames[r.sent.Header.Get("Origin")]) {
		return 0
	}
	if r.kind == recorder.Document && r.sent.Repeatable() && g.intent != 0 && referer != r.URL.String() {
		add(&g.newFrames, r.URL.String())
		if referer != "" && !strings.HasPrefix(referer, r.URL.Origin()+"/") {
			add(&g.newFrames, r.URL.Origin())
		}
	}
	return g.intent
}

func add(set *map[string]bool, member string) {
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[member] = true
}

func (g *Guard) decideGet(r chromeRequest, byWords sideeffect.Judgement) recorder.Decision {
	header := r.sent.Header
	isFrame := strings.HasSuffix(header.Get("Sec-Fetch-Dest"), "frame")
	isPrefetch := strings.Contains(header.Get("Sec-Purpose")+header.Get("X-Sec-Purpose")+header.Get("Purpose"), "prefetch")
	isFetched := r.kind == recorder.Document || r.kind == recorder.Data
	switch {
	case r.kind == recorder.Style || r.kind == recorder.Font:
		return recorder.Decision{}
	case r.followsAction() && byWords.Verdict == sideeffect.Changes:
		return g.decisionOf(r.URL, byWords)
	case !g.isLoggedIn(r.URL):
		return recorder.Decision{}
	case r.kind == recorder.Document && !isFrame && !r.followsAction(): // the page sends its reader on
		decision := g.DecideRedirect(r.URL)
		if decision.Anonymous { // the page would become an anonymous visitor's
			reason := g.evidence.JudgeLink(r.URL).Reason
			decision = g.decisionOf(r.URL, sideeffect.Judgement{Verdict: sideeffect.MayChange, Reason: reason})
		}
		return decision
	case isPrefetch, isFetched && r.followsAction() && !g.isEndpoint(r) && r.intent != behaviors.Reading:
		return g.DecideLink(r.URL)
	case !r.followsAction() && isFetched:
		g.learnEndpoint(r)
	}
	return g.DecideResource(r.URL, r.kind)
}

// maySend decides on a POST, PUT, PATCH or DELETE.
func (g *Guard) maySend(r chromeRequest, verdict sideeffect.Verdict) bool {
	if !r.loggedIn && verdict == sideeffect.MayChange {
		verdict = sideeffect.Unclear // with no one's name on it and nothing typed, "create" is as a rule a ticket to read
	}
	switch {
	case verdict == sideeffect.Reads:
		return true
	case !r.followsAction():
		isNeeded := verdict == sideeffect.Unclear || sideeffect.IsAboutConsent(r.Request) || sideeffect.RenewsSession(r.Request)
		if isNeeded || !r.loggedIn && (r.intent == 0 || sideeffect.PassesGate(r.Request)) {
			g.learnEndpoint(r)
			return true
		}
		return false
	case verdict != sideeffect.Changes && g.isEndpoint(r):
		return true
	case verdict != sideeffect.Unclear || r.kind == recorder.Beacon:
		return false
	}
	return r.intent == behaviors.Reading || r.intent == behaviors.Trying && !r.loggedIn && r.kind != recorder.Document
}

func (g *Guard) learnEndpoint(r chromeRequest) {
	endpoint := r.Method + sideeffect.Endpoint(r.Request)
	g.mu.Lock()
	defer g.mu.Unlock()
	add(&g.endpoints, endpoint)
}

func (g *Guard) isEndpoint(r chromeRequest) bool {
	endpoint := r.Method + sideeffect.Endpoint(r.Request)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.endpoints[endpoint]
}

// notePreferences reports whether a control has asked for another language or theme than the page had.
func (g *Guard) notePreferences(r chromeRequest) (switched bool) {
	if r.kind != recorder.Data && r.kind != recorder.Document {
		return false
	}
	pairs, isOnlyChoice := sideeffect.Preferences(r.Request)
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, pair := range pairs {
		if !r.followsAction() {
			add(&g.preferences, pair)
		}
		switched = switched || isOnlyChoice && !g.preferences[pair] && r.intent != behaviors.Reading
	}
	g.switched = g.switched || switched
	return switched
}

func (g *Guard) hasSwitched() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.switched
}
