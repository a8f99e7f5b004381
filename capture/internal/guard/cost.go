package guard

import (
	"net/http"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A cost says whether a reader of the archive misses a request that was held back.
type cost int

const (
	costsNothing cost = iota
	costsPlayer       // it does if a player is left with nothing to play
	costsPage         // it does then too, or if the page is left nearly empty
	costsContent      // it does: the action that it answered brought nothing else
)

// EndAction settles the cost of what an action has had held back, and returns the count of all that was.
func (g *Guard) EndAction(yielded bool) (refusals int) {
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

// SetLocation says where the page is, after the redirects so far. It comes before any of Chrome's requests.
func (g *Guard) SetLocation(u *weburl.URL) { g.location.Store(u) }

// Location returns what SetLocation was last given.
func (g *Guard) Location() *weburl.URL { return g.location.Load() }

func (g *Guard) isTracking(r chromeRequest) bool {
	page := g.Location()
	unsent := trackers.Request{URL: r.URL, Page: page, IsImage: r.kind == recorder.Image, Sends: !r.sent.Repeatable()}
	return r.kind == recorder.Beacon || trackers.Match(r.URL, page) || trackers.IsCounter(unsent) && !sideeffect.AsksForMore(r.Request)
}

func (g *Guard) noteHeldBack(r chromeRequest, verdict sideeffect.Verdict) {
	if g.isTracking(r) || sideeffect.IsHeartbeat(r.Request) {
		return
	}
	asksForMore := r.Method == http.MethodPost && sideeffect.AsksForMore(r.Request) && r.intent != behaviors.Trying
	mayRead := verdict != sideeffect.Changes || asksForMore
	isLink := r.sent.Repeatable() && g.evidence.IsLink(r.URL)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refusals++
	if g.costs == nil {
		g.costs = map[*httpclient.Request]cost{}
	}
	switch {
	case isLink, g.switched, r.kind == recorder.Document && !r.followsAction():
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

// isCostless reports whether no reader can miss r, which was held back.
func (g *Guard) isCostless(r *httpclient.Request) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.costs[r] == costsNothing
}

// CostsContent reports whether a reader misses r, which was held back, given how the page has ended.
func (g *Guard) CostsContent(r *httpclient.Request, playerLacksMedia bool, text string) bool {
	const nearlyEmpty = 200 // bytes of text
	g.mu.Lock()
	defer g.mu.Unlock()
	switch cost := g.costs[r]; {
	case cost == costsNothing:
		return false
	case cost == costsContent, playerLacksMedia:
		return true
	default:
		return cost == costsPage && len(text) < nearlyEmpty
	}
}
