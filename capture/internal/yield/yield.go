// Package yield counts the new resources that each of the behaviors' actions brings to a page.
package yield

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"

	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// A Counter is for one goroutine at a time.
type Counter struct {
	recording *recorder.Recording
	page      func() *weburl.URL

	counted, total int
	asked          map[[sha256.Size]byte]bool
	responses      map[string]bool // by path and payload
	polls          map[string]int  // how often each path was asked for while the page was left alone
}

// NewCounter returns the one for a page's recording. The page's URL may change while it loads.
func NewCounter(recording *recorder.Recording, page func() *weburl.URL) *Counter {
	return &Counter{
		recording: recording, page: page, asked: map[[sha256.Size]byte]bool{}, responses: map[string]bool{}, polls: map[string]int{},
	}
}

// LearnPolls takes what the page asks for again and again, until stop is called, as caused by no action.
func (c *Counter) LearnPolls() (stop func()) {
	c.Count()
	from := c.counted
	return func() {
		for _, x := range c.recording.Exchanges(from) {
			c.polls[pathOf(x)]++
		}
	}
}

// Count returns how many new resources the page has had in all, and since the last call.
func (c *Counter) Count() (total, added int) {
	for _, x := range c.recording.Exchanges(c.counted) {
		c.counted++
		if c.isNewResource(x) {
			added++
		}
	}
	c.total += added
	return c.total, added
}

// Counted returns how many exchanges Count has looked at.
func (c *Counter) Counted() int { return c.counted }

func (c *Counter) isNewResource(x *recorder.Exchange) bool {
	state := x.State()
	if state.Own || IsTracking(x, c.page()) || state.Response == nil && state.Failure != nil {
		return false
	}
	request := requestHash(x)
	if headers := state.Response; headers != nil {
		c.asked[request] = c.asked[request] || headers.Status == http.StatusNotFound
		if headers.Status >= http.StatusBadRequest || headers.Framing(x.Request.Method) == 0 || isPixel(x, state) {
			return false
		}
	}
	isNew := !c.asked[request]
	c.asked[request] = true
	if state.Kind != recorder.Data || state.Entry == nil {
		return isNew
	}
	// A feed may keep its cursor on the server, and a log answers every question alike.
	response := pathOf(x) + state.Entry.Digest
	isNew = !c.responses[response] && (isNew || !x.Request.Repeatable()) && c.polls[pathOf(x)] < 2
	c.responses[response] = true
	return isNew
}

// Describe returns a text that is the same for exchanges that gave a reader the same, on whatever page.
// It is empty for those that no action caused, and for those that only report to the site.
func (c *Counter) Describe(x *recorder.Exchange) string {
	state := x.State()
	if state.Own || IsTracking(x, c.page()) || c.polls[pathOf(x)] >= 2 {
		return ""
	}
	if state.Response != nil && isPixel(x, state) {
		return ""
	}
	request := fmt.Sprintf("%x", requestHash(x))
	if state.Kind == recorder.Data && state.Entry != nil {
		return request + state.Entry.Digest // the server may answer by the referrer, or by the session
	}
	return request
}

func requestHash(x *recorder.Exchange) [sha256.Size]byte {
	hash := sha256.New()
	_, _ = io.WriteString(hash, lookup.WithoutCacheBusters(x.Request.URL.String()))
	_, _ = io.Copy(hash, x.Request.BodyReader())
	return [sha256.Size]byte(hash.Sum(nil))
}

func isPixel(x *recorder.Exchange, state recorder.State) bool {
	const largestPixel = 50 // bytes
	length := state.Response.Framing(x.Request.Method)
	return state.Kind == recorder.Image && length > 0 && length < largestPixel
}

func pathOf(x *recorder.Exchange) string { return x.Request.URL.Origin() + x.Request.URL.Path() }
