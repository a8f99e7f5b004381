package browser

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
)

// How long after the last activity a request still counts as being on its
// way to the proxy or back. Chrome never reports the end of some.
const (
	requestGrace = 2 * time.Second
	unreadGrace  = 250 * time.Millisecond // for a response that a script may never read
)

// requests follows the page's requests as its renderer sees them. The proxy
// cannot know of one that has not reached it, or whose response the page has not read yet.
type requests struct {
	mu       sync.Mutex
	pending  map[string]time.Duration // each one's grace, by id
	frames   map[cdp.FrameID]bool     // that have had a request or a response since takeActiveFrames
	absent   map[string]bool          // the URLs of images that were not found; a page may ask for them without end
	activity int
	last     time.Time
	changed  chan struct{}
}

func (r *requests) onEvent(event *cdproto.Message) {
	began := event.Method == cdproto.EventNetworkRequestWillBeSent
	responded := event.Method == cdproto.EventNetworkResponseReceived
	ended := event.Method == cdproto.EventNetworkLoadingFinished || event.Method == cdproto.EventNetworkLoadingFailed
	opening := event.Method == cdproto.EventNetworkWebSocketCreated
	opened := event.Method == cdproto.EventNetworkWebSocketHandshakeResponseReceived || event.Method == cdproto.EventNetworkWebSocketClosed
	if !began && !responded && !ended && !opening && !opened {
		return
	}
	params := decode[struct {
		ID      string      `json:"requestId"`
		Type    string      `json:"type"`
		FrameID cdp.FrameID `json:"frameId"`
		Request struct {
			URL string `json:"url"`
		} `json:"request"`
		Response struct {
			URL    string `json:"url"`
			Status int    `json:"status"`
		} `json:"response"`
	}](event)

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frames == nil {
		r.frames = map[cdp.FrameID]bool{}
	}
	if params.Type == "Image" && params.Response.Status == http.StatusNotFound {
		if r.absent == nil {
			r.absent = map[string]bool{}
		}
		r.absent[params.Response.URL] = true
	}
	r.frames[params.FrameID] = true
	_, known := r.pending[params.ID]
	switch {
	case began && r.absent[params.Request.URL]:
		return
	case opening, began && !strings.HasPrefix(params.Request.URL, "data:"):
		if r.pending == nil {
			r.pending = map[string]time.Duration{}
		}
		r.pending[params.ID] = requestGrace
	case !known:
		return
	case ended, opened, params.Type == "Media", params.Type == "EventSource", params.Type == "Ping":
		delete(r.pending, params.ID)
	case params.Type == "Fetch":
		r.pending[params.ID] = unreadGrace
	}
	r.markActiveLocked()
}

func (r *requests) takeActiveFrames() map[cdp.FrameID]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	frames := r.frames
	r.frames = nil
	return frames
}

// markActive records activity other than a request, such as a new frame.
func (r *requests) markActive() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.markActiveLocked()
}

func (r *requests) markActiveLocked() {
	r.activity++
	r.last = time.Now()
	if r.changed != nil {
		close(r.changed)
		r.changed = nil
	}
}

// state is like Traffic's method. It forgets the requests whose grace, counted
// from the later of since and its own last event, has run out.
func (r *requests) state(since time.Time) (busyUntil time.Time, activity int, changed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	since = later(since, r.last)
	for id, grace := range r.pending {
		if time.Since(since) >= grace {
			delete(r.pending, id)
		} else {
			busyUntil = later(busyUntil, since.Add(grace))
		}
	}
	if r.changed == nil {
		r.changed = make(chan struct{})
	}
	return busyUntil, r.activity, r.changed
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
