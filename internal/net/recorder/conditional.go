package recorder

import (
	"bufio"
	"net/http"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

// Expect says what the page has turned out to be. Of one that is unchanged, Copal asks whether its
// resources are too. One that is fresh shares only what has been fetched from now on.
func (rec *Recording) Expect(unchanged, fresh bool) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.conditional = unchanged
	if fresh {
		rec.sharesSince = time.Now()
	}
}

// A priorCapture is the capture that a conditional request asks about.
type priorCapture struct {
	entry    archive.Entry
	response *http1.Response
}

// conditionalRequest returns x's request, with the validators of the collection's latest capture if those are wanted.
func (x *Exchange) conditionalRequest() (*httpclient.Request, *priorCapture) {
	rec := x.recording
	rec.mu.Lock()
	wanted := x.ownRequest != nil && x.asksForAll() && (rec.conditional || x.ownRequest.Known != "")
	rec.mu.Unlock()
	if !wanted {
		return x.Request, nil
	}
	entry, _ := rec.collection.Latest(x.Request.URL.String()) // a plain request always does
	if entry == nil || x.ownRequest.Known != "" && entry.Digest != x.ownRequest.Known {
		return x.Request, nil
	}
	block, err := rec.collection.Open(*entry)
	if err != nil {
		return x.Request, nil
	}
	defer block.Close()
	response, err := http1.ReadResponse(bufio.NewReader(block))
	if err != nil {
		return x.Request, nil
	}
	asked := *x.Request
	// A date alone cannot tell apart two versions of one second, so the copy must be older than that.
	modified, _ := http.ParseTime(response.Header.Get("Last-Modified"))
	if tag := response.Header.Get("ETag"); tag != "" {
		asked.Header = asked.Header.With("If-None-Match", tag)
	} else if !modified.IsZero() && entry.Time.Sub(modified) >= time.Second {
		asked.Header = asked.Header.With("If-Modified-Since", response.Header.Get("Last-Modified"))
	}
	return &asked, &priorCapture{*entry, response}
}
