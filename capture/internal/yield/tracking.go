package yield

import (
	"io"
	"net/http"

	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// IsTracking reports whether x brings nothing for a reader of page: it is a beacon, another site's tracker, or the site's own counter.
func IsTracking(x *recorder.Exchange, page *weburl.URL) bool {
	state := x.State()
	if state.Kind == recorder.Beacon || trackers.Match(x.Request.URL, page) {
		return true
	}
	r := trackers.Request{URL: x.Request.URL, Page: page, IsImage: state.Kind == recorder.Image, Sends: !x.Request.Repeatable()}
	if state.Response != nil && state.Response.Status < http.StatusBadRequest {
		r.Answered, r.Length = true, int64(state.Response.Framing(x.Request.Method))
		if wasReceived := state.Entry != nil && !state.Shared && state.Replayed == nil; r.Length < 0 && wasReceived {
			r.Length = x.Received()
		}
	}
	return trackers.IsCounter(r)
}

// IsHeartbeat reports whether x only tells the site that its page is still open.
func IsHeartbeat(x *recorder.Exchange) bool {
	if x.Request.Repeatable() {
		return false
	}
	body, _ := io.ReadAll(io.LimitReader(x.Request.BodyReader(), sideeffect.MaxBody)) // it has been read once
	return sideeffect.IsHeartbeat(sideeffect.Request{Method: x.Request.Method, URL: x.Request.URL, Body: body})
}
