package recorder

import (
	"fmt"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
)

// Nothing tells a slow response from one that never ends but how long it takes.
// These are the times after which Copal takes an exchange for the second sort.
const (
	pollTimeout   = 8 * time.Second  // for the response to a script's request
	beaconTimeout = 2 * time.Second  // for the response to a beacon
	streamTimeout = 2 * time.Second  // for a body whose type says that it is a stream
	dataTimeout   = 3 * time.Second  // for a script's body of no declared length, plus a second per slowestRate bytes
	bodyTimeout   = 20 * time.Second // for any other such body, likewise
	slowestRate   = 8 << 10          // bytes

	// A page does not wait to settle for a large body, though the recording waits to finish.
	mediaHold = time.Second
	dataHold  = 10 * time.Second

	// progressTimeout is how long Copal's own fetches go on past the deadline when none gets on.
	progressTimeout = 10 * time.Second

	// lookInterval, times the open exchanges, is the least time between two looks for those that are overdue.
	lookInterval = 20 * time.Microsecond

	forever = 1000 * time.Hour
)

// Traffic says until when the page should be taken to wait for the network,
// which may be a time gone by. The answer is good until changed is closed, or
// that time comes. Activity is a count that moves whenever a request of Chrome's does.
func (rec *Recording) Traffic() (busyUntil time.Time, activity int, changed <-chan struct{}) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for x := range rec.open {
		if until := x.delaysSettlingUntil(); until.After(busyUntil) {
			busyUntil = until
		}
	}
	return busyUntil, rec.activity, rec.changed
}

// delaysSettlingUntil says how long x keeps the page from settling. Like all below, it needs recording.mu.
func (x *Exchange) delaysSettlingUntil() time.Time {
	until := x.expectedUntil()
	switch {
	case x.ownRequest != nil && !x.ownRequest.Main, x.kind == File:
		return time.Time{}
	case x.socket != nil:
		return x.socket.holdsUntil
	case x.response == nil && (x.kind == Image || x.kind == Media):
		return earlier(until, x.started.Add(pollTimeout))
	case x.response == nil:
		return until
	case x.kind == Media:
		return earlier(until, x.respondedAt.Add(mediaHold))
	case x.kind == Data:
		return earlier(until, x.respondedAt.Add(dataHold))
	}
	return until
}

// expectedUntil says when x will be taken for an exchange that has no end.
func (x *Exchange) expectedUntil() time.Time {
	if x.response == nil {
		return x.started.Add(x.responseWait())
	}
	mediaType := x.response.Header.MediaType()
	extension := time.Duration(x.received.Load()/slowestRate) * time.Second
	switch {
	case x.socket != nil:
		return x.socket.holdsUntil
	case x.finite():
		return x.respondedAt.Add(forever)
	case mediaType == "text/event-stream", strings.HasPrefix(mediaType, "multipart/x-mixed-replace"):
		return x.respondedAt.Add(streamTimeout)
	case x.isLiveBroadcast():
		return x.respondedAt.Add(x.recording.options.LiveTime)
	case x.kind == Data, x.kind == Beacon:
		return x.respondedAt.Add(dataTimeout + extension)
	}
	return x.respondedAt.Add(bodyTimeout + extension)
}

func (x *Exchange) responseWait() time.Duration {
	switch {
	case x.ownRequest != nil:
	case x.inLoop:
		return 0
	case x.kind == Beacon:
		return beaconTimeout
	case x.kind == Data, x.kind == Socket:
		path := x.Request.URL.Origin() + x.Request.URL.Path()
		if time.Since(x.started) >= pollTimeout {
			x.recording.polls[path] = true
		}
		if x.recording.polls[path] {
			return 0 // the page has been seen to poll there
		}
		return pollTimeout
	}
	return forever // the response timeout ends it
}

// finite reports whether the body has a declared length or is an attachment.
func (x *Exchange) finite() bool {
	return x.response != nil && x.socket == nil && declaresEnd(x.response, x.Request.Method)
}

func declaresEnd(response *http1.Response, method string) bool {
	return response.Framing(method) >= 0 || IsAttachment(response)
}

func (x *Exchange) noteProgress() {
	if x.ownRequest != nil && !x.ownRequest.Main {
		x.recording.progress.Store(time.Now().UnixNano())
	}
}

// isLiveBroadcast reports whether x is sound or video that comes no faster than it would play.
func (x *Exchange) isLiveBroadcast() bool {
	const playingRate = 1 << 20 // bytes a second
	return x.kind == Media && x.received.Load() < int64(time.Since(x.respondedAt).Seconds()*playingRate)
}

func (x *Exchange) endless() bool { return !time.Now().Before(x.expectedUntil()) }

// cutFailure is the failure of an exchange that Copal ends now.
func (x *Exchange) cutFailure() *Failure {
	waited := time.Since(x.started).Round(time.Second)
	switch {
	case x.inLoop && x.response == nil:
		return &Failure{Cause: archive.Refused, Reason: "the page asked for it again and again, in vain", Deliberate: true}
	case x.response == nil && x.endless():
		return &Failure{Cause: archive.Unanswered, Reason: fmt.Sprintf("no answer after %v; taken for a long poll", waited), Deliberate: true}
	case x.response == nil:
		return &Failure{Cause: archive.Unanswered, Reason: "no answer by the page timeout"}
	case x.endless() && (x.kind == Data || x.kind == Media || x.kind == Image || x.kind == Beacon || x.kind == Socket):
		return &Failure{
			Cause: archive.Cut, Reason: fmt.Sprintf("a stream without end, cut after %v", waited), Deliberate: true, truncated: "time",
		}
	}
	return &Failure{Cause: archive.Cut, Reason: fmt.Sprintf("the body had not ended after %v", waited), truncated: "time"}
}

// allowLateFetches gives Copal's own fetches their chance when the browser has used up the page's time.
func (rec *Recording) allowLateFetches(deadline time.Time) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	usedBrowser := rec.activity > 0
	if now := time.Now(); usedBrowser && now.After(deadline) {
		rec.progress.Store(now.UnixNano())
	}
}

// cutOverdue cuts the exchanges not worth waiting for, and says when to look again.
func (rec *Recording) cutOverdue(deadline time.Time) (next time.Time) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	now := time.Now()
	next = now.Add(forever)
	for x := range rec.open {
		due := x.expectedUntil()
		switch overtime := time.Unix(0, rec.progress.Load()).Add(progressTimeout); {
		case x.finite():
		case x.ownRequest != nil && overtime.After(deadline):
			due = earlier(due, overtime)
		default:
			due = earlier(due, deadline)
		}
		if due.After(now) {
			next = earlier(next, due)
		} else {
			x.cancel(x.cutFailure())
		}
	}
	return next
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
