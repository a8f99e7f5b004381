package recorder

import (
	"context"
	"net/http"
	"time"
)

// A page may answer each image that fails by asking for it again, or for the next, without end.
// Such requests are slowed, for the site's sake and ours, and nothing waits for them.
const (
	maxImageRetries = 1
	loopDelay       = 10 * time.Second
)

// isAskedInLoop reports whether x asks yet again for an image that is not there. The caller holds rec.mu.
func (rec *Recording) isAskedInLoop(x *Exchange) bool {
	url := x.Request.URL.String()
	if rec.absentImages[url] > maxImageRetries {
		return true
	}
	last := rec.gets[url]
	if x.kind != Image || last == nil || last.response == nil {
		return false
	}
	if status := last.response.Status; status == http.StatusNotFound || status == http.StatusGone {
		rec.absentImages[url]++
	}
	return rec.absentImages[url] > maxImageRetries
}

// awaitTurn delays a request that is part of a loop.
func (x *Exchange) awaitTurn(ctx context.Context) error {
	if !x.inLoop {
		return nil
	}
	select {
	case <-time.After(loopDelay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
