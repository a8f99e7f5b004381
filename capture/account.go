package capture

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/format/streams"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// account lists in the page's record what the visit got, and what it did not.
func (j *job) account() {
	exchanges := slices.DeleteFunc(j.visit.Exchanges(0), func(x *recorder.Exchange) bool { return j.completion.leads[x].aside })
	if first := slices.IndexFunc(exchanges, func(x *recorder.Exchange) bool { return x.State().Entry != nil }); first >= 0 {
		j.page.Time = exchanges[first].State().Entry.Time
	}
	j.page.Resources = map[string]archive.Resource{}
	settled := map[string]bool{} // the requests that need no further word
	for _, x := range exchanges {
		state, url := x.State(), x.Request.URL.String()
		j.notePeer(x)
		if state.Entry == nil {
			continue
		}
		whole := state.Failure == nil && state.Head.Status < http.StatusBadRequest && state.Head.Status != http.StatusPartialContent
		if _, listed := j.page.Resources[url]; whole || !listed {
			j.page.Resources[url] = archive.Resource{
				Status: state.Head.Status, MIME: state.Head.Header.MediaType(), Type: string(state.Kind), Shared: state.Shared,
			}
		}
		if whole && x.Request.Repeatable() {
			settled[x.Request.Method+url] = true
		}
	}
	for _, x := range slices.Backward(exchanges) { // the last try is the one that counts
		key := x.Request.Method + x.Request.URL.String()
		if problem, ok := j.problemOf(x); ok && !settled[key] {
			j.page.Problems, settled[key] = append(j.page.Problems, problem), true
		}
	}
	slices.Reverse(j.page.Problems)
}

func (j *job) notePeer(x *recorder.Exchange) {
	peer, host := x.State().Peer, x.Request.URL.Authority()
	if peer.CertError != nil {
		reason, _, _ := strings.Cut(strings.TrimPrefix(peer.CertError.Error(), "x509: "), ": current time")
		j.note(fmt.Sprintf("The certificate of %s is not to be trusted: %s.", host, reason))
	}
	if peer.OldTLS {
		j.note(fmt.Sprintf("%s refused Chrome's handshake, so an older one was used (%s, %s).", host, peer.Protocols[1], peer.CipherSuite))
	}
}

func (j *job) problemOf(x *recorder.Exchange) (archive.Problem, bool) {
	state, l := x.State(), j.completion.leads[x]
	problem := archive.Problem{URL: x.Request.URL.String(), Type: string(state.Kind)}
	if x.Request.Method != http.MethodGet {
		problem.Method = x.Request.Method
	}
	switch {
	case l.unnamed, problem.URL == j.completion.favicon && x != j.main:
		return problem, false
	case state.Failure != nil:
		problem.Cause, problem.Reason = state.Failure.Cause, state.Failure.Reason
	case state.Head.Status >= http.StatusBadRequest:
		problem.Cause, problem.Reason = archive.HTTPError, describeStatus(state.Head.Status)
	case state.Own && state.Head.Status == http.StatusPartialContent:
		problem.Cause, problem.Reason = archive.Broken, "the server sends only a part of it"
	default:
		return problem, false
	}
	problem.Guess = l.guess
	problem.Gap = !l.optional && j.wouldBeMissed(x)
	if state.Decision.HoldBack {
		problem.Pattern, problem.Gap = state.Decision.Pattern, j.costsContent(x)
	}
	return problem, true
}

// wouldBeMissed reports whether a reader of the archive lacks something, in x, that a reader of the live page had.
func (j *job) wouldBeMissed(x *recorder.Exchange) bool {
	state, u := x.State(), x.Request.URL
	ownSite := u.Site() == j.main.Request.URL.Site()
	switch fault := state.Failure; {
	case x == j.main:
		return fault == nil || !fault.Deliberate
	case state.Kind == recorder.Beacon, trackers.Match(u) && !ownSite:
		return false
	case fault != nil && fault.Deliberate:
		return false
	case fault != nil:
		return ownSite || state.Kind == recorder.Media || !fault.HostDown
	case state.Head.Status == http.StatusPartialContent, state.Head.Status == http.StatusTooManyRequests:
		return true
	case state.Decision.Anonymous && (state.Head.Status == http.StatusUnauthorized || state.Head.Status == http.StatusForbidden):
		return state.Decision.Pattern != "" && !j.page.Anonymous // the login would have been let in
	case state.Head.Status == http.StatusUnauthorized && ownSite && j.guard.isLoggedIn(u) && !j.page.Anonymous: // the login has not held
		return true
	case j.completion.leads[x].segment, isPlayed(x) && (state.Head.Status != http.StatusNotFound || !j.hasMedia()):
		return true
	}
	// A 404 is part of the page. A server that stumbles may do better another time.
	return state.Head.Status >= http.StatusInternalServerError && (ownSite || state.Kind == recorder.Media)
}

// isPlayed reports whether x is a player's sound or video, or its manifest.
func isPlayed(x *recorder.Exchange) bool {
	u := x.Request.URL
	return x.State().Kind == recorder.Media && u.Ext() != ".vtt" && u.Ext() != ".srt" || streams.Suspect(u, "")
}

// hasMedia reports whether anything can be played. A dead source may be one of several for the same player.
func (j *job) hasMedia() bool {
	return slices.ContainsFunc(j.visit.Exchanges(0), func(x *recorder.Exchange) bool {
		state := x.State()
		return isPlayed(x) && state.Failure == nil && state.Head.Status == http.StatusOK
	})
}

// addUnfetchable lists content that lies behind a protocol other than HTTP.
func (j *job) addUnfetchable(url string) {
	if len(j.page.Problems) >= maxLinkedFiles || slices.ContainsFunc(j.page.Problems, func(p archive.Problem) bool { return p.URL == url }) {
		return
	}
	scheme, _, _ := strings.Cut(url, ":")
	j.page.Problems = append(j.page.Problems, archive.Problem{URL: url, Cause: archive.Refused, Reason: "Copal cannot fetch " + scheme + " URLs"})
}

func describeStatus(status int) string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", status, http.StatusText(status)))
}
