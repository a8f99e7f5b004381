package verdict

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/capture/internal/yield"
	"github.com/copal-archive/copal/internal/classify/botwall"
	"github.com/copal-archive/copal/internal/format/streams"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// listResources puts in the page's record what it got, and what it did not.
func (c *Capture) listResources() {
	exchanges := slices.DeleteFunc(slices.Clone(c.Exchanges), func(x *recorder.Exchange) bool {
		return c.Fetcher.ReasonFor(x).Need == resources.Auxiliary
	})
	if first := slices.IndexFunc(exchanges, func(x *recorder.Exchange) bool { return x.State().Entry != nil }); first >= 0 {
		c.Page.Time = exchanges[first].State().Entry.Time
	}
	if c.Entered != nil && c.Entered.State().Entry != nil { // so that a replay opens the page, and not its gate or check
		c.Page.Time = c.Entered.State().Entry.Time
	}
	c.Page.Resources = map[string]archive.Resource{}
	settled := map[string]bool{} // the requests that need no further word
	for _, x := range exchanges {
		state, url := x.State(), x.Request.URL.String()
		c.notePeer(x)
		if state.Entry == nil {
			continue
		}
		status := state.Response.Status
		complete := state.Failure == nil && status < http.StatusBadRequest && status != http.StatusPartialContent
		if _, listed := c.Page.Resources[url]; complete || !listed {
			c.Page.Resources[url] = archive.Resource{
				Status: status, MIME: state.Response.Header.MediaType(), Type: string(state.Kind), Shared: state.Shared,
			}
		}
		if complete && x.Request.Repeatable() {
			settled[x.Request.Method+url] = true
		}
	}
	var problems []archive.Problem
	for _, x := range slices.Backward(exchanges) { // the last try is the one that counts
		key := x.Request.Method + x.Request.URL.String()
		if problem, ok := c.problemOf(x); ok && !settled[key] {
			problems = append(problems, problem)
			settled[key] = true
		}
	}
	slices.Reverse(problems)
	c.Page.Problems = append(problems, c.Log.Problems...)
}

func (c *Capture) notePeer(x *recorder.Exchange) {
	peer, host := x.State().Peer, x.Request.URL.Authority()
	if peer.CertError != nil {
		reason, _, _ := strings.Cut(strings.TrimPrefix(peer.CertError.Error(), "x509: "), ": current time")
		c.Log.Note(fmt.Sprintf("The certificate of %s is not to be trusted: %s.", host, reason))
	}
	if peer.OldTLS {
		const older = "%s refused Chrome's handshake, so an older one was used (%s, %s)."
		c.Log.Note(fmt.Sprintf(older, host, peer.Protocols[1], peer.CipherSuite))
	}
}

func (c *Capture) problemOf(x *recorder.Exchange) (archive.Problem, bool) {
	state, why := x.State(), c.Fetcher.ReasonFor(x)
	problem := archive.Problem{URL: x.Request.URL.String(), Type: string(state.Kind)}
	if x.Request.Method != http.MethodGet {
		problem.Method = x.Request.Method
	}
	switch {
	case why.Need == resources.Unnamed, problem.URL == c.Fetcher.Favicon && x != c.Main, slices.Contains(c.Check, x):
		return problem, false
	case state.Failure != nil:
		problem.Cause, problem.Reason = state.Failure.Cause, state.Failure.Reason
	case state.Response.Status >= http.StatusBadRequest:
		problem.Cause, problem.Reason = archive.HTTPError, pagelog.DescribeStatus(state.Response.Status)
	case state.Own && state.Response.Status == http.StatusPartialContent:
		problem.Cause, problem.Reason = archive.Broken, "the server sends only a part of it"
	default:
		return problem, false
	}
	problem.Guess = why.Need == resources.Guessed
	problem.Gap = !why.IsOptional() && c.wouldBeMissed(x)
	if state.Decision.HoldBack {
		problem.Pattern = state.Decision.Pattern
		problem.Gap = c.Guard.CostsContent(x.Request, c.Fetcher.HasPlayers && !c.hasMedia(), c.Text)
	}
	return problem, true
}

// wouldBeMissed reports whether a reader of the archive lacks something, in x, that a reader of the live page had.
func (c *Capture) wouldBeMissed(x *recorder.Exchange) bool {
	state, u := x.State(), x.Request.URL
	ownSite := u.Site() == c.Main.Request.URL.Site()
	switch failure := state.Failure; {
	case x == c.Main:
		return failure == nil || !failure.Deliberate
	case yield.IsTracking(x, c.Main.Request.URL), failure != nil && failure.Deliberate:
		return false
	case c.restsOn(x):
		return true
	case failure != nil:
		return ownSite || state.Kind == recorder.Media || !failure.HostDown
	case state.Response.Status == http.StatusPartialContent, state.Response.Status == http.StatusTooManyRequests:
		return true
	case ownSite && botwall.Declared(state.Response.Header) != "":
		return true // a person's browser would have been let in
	case state.Decision.Anonymous && wantsLogin(state.Response.Status):
		return state.Decision.Pattern != "" && !c.Page.Anonymous // the login would have been let in
	case state.Response.Status == http.StatusUnauthorized && ownSite && c.Guard.IsLoggedIn(u) && !c.Page.Anonymous:
		return true // the login has not held
	case c.Fetcher.ReasonFor(x).Role == resources.Segment, isPlayed(x) && (state.Response.Status != http.StatusNotFound || !c.hasMedia()):
		return true
	}
	// A 404 is part of the page. A server that fails may do better another time.
	return state.Response.Status >= http.StatusInternalServerError && (ownSite || state.Kind == recorder.Media)
}

// isPlayed reports whether x is a player's sound or video, or its manifest.
func isPlayed(x *recorder.Exchange) bool {
	u := x.Request.URL
	return x.State().Kind == recorder.Media && u.Ext() != ".vtt" && u.Ext() != ".srt" || streams.Suspect(u, "")
}

// hasMedia reports whether anything can be played. A dead source may be one of several for the same player.
func (c *Capture) hasMedia() bool {
	if c.canPlay == nil {
		c.canPlay = new(slices.ContainsFunc(c.Exchanges, func(x *recorder.Exchange) bool {
			state := x.State()
			return isPlayed(x) && state.Failure == nil && state.Response.Status == http.StatusOK
		}))
	}
	return *c.canPlay
}

func wantsLogin(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}
