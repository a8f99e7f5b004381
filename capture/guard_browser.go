package capture

import (
	"io"
	"net/http"
	"strings"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// A cost says whether a reader of the archive misses a request that was held back.
type cost int

const (
	costsNothing cost = iota
	costsPlayer       // it does if a player is left with nothing to play
	costsPage         // it does then too, or if the page is left nearly empty
	costsContent      // it does: the move that it answered brought nothing else
)

// Restrain implements behaviors.Network.
func (g *guard) Restrain(intent behaviors.Intent) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.intent, g.newFrames, g.switched = intent, nil, false
}

// endMove settles the cost of what a move has had held back, and returns the count of all that was.
func (g *guard) endMove(yielded bool) (refusals int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, r := range g.pending {
		if !yielded {
			g.costs[r] = costsContent
		}
	}
	g.pending = nil
	return g.refusals
}

// A chromeRequest is one of Chrome's requests, in the light of what the behaviors are doing.
type chromeRequest struct {
	sideeffect.Request
	sent     *httpclient.Request
	kind     recorder.Kind
	intent   behaviors.Intent
	loggedIn bool
}

// isPressed reports whether a control or a player may have caused the request.
func (r chromeRequest) isPressed() bool { return r.intent != 0 && r.intent != behaviors.Looking }

// decide says what becomes of one of Chrome's requests.
func (g *guard) decide(sent *httpclient.Request, kind recorder.Kind) recorder.Decision {
	if kind == recorder.Socket || sent.Method == http.MethodOptions || sideeffect.IsAllowed(g.allowed, sent.URL) {
		return recorder.Decision{}
	}
	body, _ := io.ReadAll(io.LimitReader(sent.BodyReader(), sideeffect.MaxBody)) // what cannot be read cannot be sent
	r := chromeRequest{
		Request: sideeffect.Request{Method: sent.Method, URL: sent.URL, Body: body},
		sent:    sent, kind: kind, loggedIn: g.isLoggedIn(sent.URL) && !g.anonymous,
	}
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

// intentBehind returns that of the present move, unless the request is a new frame's, which is only loading.
func (g *guard) intentBehind(r chromeRequest) behaviors.Intent {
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

func (g *guard) decideGet(r chromeRequest, byWords sideeffect.Judgement) recorder.Decision {
	header := r.sent.Header
	isFrame := strings.HasSuffix(header.Get("Sec-Fetch-Dest"), "frame")
	isPrefetch := strings.Contains(header.Get("Sec-Purpose")+header.Get("X-Sec-Purpose")+header.Get("Purpose"), "prefetch")
	isFetched := r.kind == recorder.Document || r.kind == recorder.Data
	switch {
	case r.kind == recorder.Style || r.kind == recorder.Font:
		return recorder.Decision{}
	case r.isPressed() && byWords.Verdict == sideeffect.Changes:
		return g.decisionOf(r.URL, byWords)
	case !g.isLoggedIn(r.URL):
		return recorder.Decision{}
	case r.kind == recorder.Document && !isFrame && !r.isPressed(): // the page sends its reader on
		decision := g.decideRedirect(r.URL)
		if decision.Anonymous { // the page would become a stranger's
			decision = g.decisionOf(r.URL, sideeffect.Judgement{Verdict: sideeffect.MayChange, Reason: g.evidence.JudgeLink(r.URL).Reason})
		}
		return decision
	case isPrefetch, isFetched && r.isPressed() && !g.isEndpoint(r) && r.intent != behaviors.Reading:
		return g.decideLink(r.URL)
	case !r.isPressed() && isFetched:
		g.learnEndpoint(r)
	}
	return g.decideResource(r.URL, r.kind)
}

// maySend decides on a POST, PUT, PATCH or DELETE.
func (g *guard) maySend(r chromeRequest, verdict sideeffect.Verdict) bool {
	if !r.loggedIn && verdict == sideeffect.MayChange {
		verdict = sideeffect.Unclear // with no one's name on it and nothing typed, "create" is as a rule a ticket to read
	}
	switch {
	case verdict == sideeffect.Reads:
		return true
	case !r.isPressed():
		isNeeded := verdict == sideeffect.Unclear || sideeffect.IsAboutConsent(r.Request) || sideeffect.RenewsSession(r.Request)
		if isNeeded || r.intent == 0 && !r.loggedIn {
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

func (g *guard) learnEndpoint(r chromeRequest) {
	endpoint := r.Method + sideeffect.Endpoint(r.Request)
	g.mu.Lock()
	defer g.mu.Unlock()
	add(&g.endpoints, endpoint)
}

func (g *guard) isEndpoint(r chromeRequest) bool {
	endpoint := r.Method + sideeffect.Endpoint(r.Request)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.endpoints[endpoint]
}

// notePreferences reports whether a control has asked for another language or theme than the page had.
func (g *guard) notePreferences(r chromeRequest) (switched bool) {
	if r.kind != recorder.Data && r.kind != recorder.Document {
		return false
	}
	pairs, isOnlyChoice := sideeffect.Preferences(r.Request)
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, pair := range pairs {
		if !r.isPressed() {
			add(&g.preferences, pair)
		}
		switched = switched || isOnlyChoice && !g.preferences[pair] && r.intent != behaviors.Reading
	}
	g.switched = g.switched || switched
	return switched
}

func (g *guard) hasSwitched() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.switched
}

func (g *guard) noteHeldBack(r chromeRequest, verdict sideeffect.Verdict) {
	if r.kind == recorder.Beacon || trackers.Match(r.URL) || sideeffect.IsHeartbeat(r.Request) {
		return
	}
	mayRead := verdict != sideeffect.Changes || r.Method == http.MethodPost && sideeffect.AsksForMore(r.Request) && r.intent != behaviors.Trying
	isLink := r.sent.Repeatable() && g.evidence.IsLink(r.URL)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refusals++
	if g.costs == nil {
		g.costs = map[*httpclient.Request]cost{}
	}
	switch {
	case isLink, g.switched, r.kind == recorder.Document && !r.isPressed():
	case r.intent == 0:
		g.costs[r.sent] = costsPage
	case r.intent == behaviors.Trying && verdict == sideeffect.MayChange:
		g.costs[r.sent] = costsPlayer
	case mayRead && r.intent != behaviors.Guessing:
		g.costs[r.sent], g.pending = costsPlayer, append(g.pending, r.sent)
	case mayRead, r.intent == behaviors.Reading:
		g.costs[r.sent] = costsPlayer
	}
}

// costsContent reports whether a reader misses x, which was held back.
func (j *job) costsContent(x *recorder.Exchange) bool {
	const nearlyEmpty = 200 // bytes of text
	j.guard.mu.Lock()
	cost := j.guard.costs[x.Request]
	j.guard.mu.Unlock()
	switch {
	case cost == costsNothing:
		return false
	case cost == costsContent, j.completion.players && !j.hasMedia():
		return true
	}
	return cost == costsPage && len(j.text) < nearlyEmpty
}
