package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	silenceTime  = 2 * time.Second
	maxProbeBody = 1 << 20 // is read, so that the server sees an ordinary visit
)

// watchForSilence calls r.OnSilence, unless stop is called in time.
func watchForSilence(r Request) (stop func()) {
	if r.OnSilence == nil {
		return func() {}
	}
	ended := make(chan func(), 1)
	timer := time.AfterFunc(silenceTime, func() { ended <- r.OnSilence() })
	return func() {
		if !timer.Stop() {
			(<-ended)()
		}
	}
}

func isServerError(status int) bool {
	return status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

// describeAvailability tells the crawl of a failure that may be its host's, and not the page's.
func (p *pageCapture) describeAvailability(r *Result) {
	if p.page.Outcome != archive.Failed || scope.HostOf(p.main.Request.URL) != scope.HostOf(p.url) {
		return
	}
	failure := p.main.State().Failure
	r.Private = failure != nil && failure.Private
	if r.Private || isServerError(p.page.Status) || failure != nil && failure.Cause == archive.Unanswered {
		r.Unavailable = p.page.Reason
	}
}

// probe is not recorded, since an error would stand in the archive beside the good capture of its URL.
func (c *Capturer) probe(ctx context.Context, r Request) (*Result, error) {
	u, err := weburl.Parse(r.Probe)
	if err == nil && r.Robots && !u.IsFTP() && !c.robots.Has(u) {
		u, err = u.Resolve("/robots.txt")
	}
	if err != nil {
		return nil, err
	}
	defer watchForSilence(r)()
	silence := fmt.Errorf("no answer within the response timeout of %v", c.options.ResponseTimeout)
	asking, cancel := context.WithTimeoutCause(ctx, c.options.ResponseTimeout, silence)
	defer cancel()
	result := &Result{Probed: true}
	reply, err := c.recorder.UnrecordedProxy().Get(asking, u, nil)
	if errors.Is(err, httpclient.ErrShortage) {
		return nil, err
	}
	if err != nil {
		result.Unavailable = httpclient.Explain(err)
		return result, ctx.Err()
	}
	if reply.Body != nil {
		defer reply.Body.Close()
		_, _ = io.CopyN(io.Discard, reply.Body, maxProbeBody)
	}
	result.Page.Status = reply.Status
	result.Throttled = reply.Status == http.StatusTooManyRequests || reply.Status == http.StatusServiceUnavailable
	if result.Throttled {
		result.RetryAfter = retryAfter(reply.Header.Get("Retry-After"))
	}
	if isServerError(reply.Status) {
		result.Unavailable = pagelog.DescribeStatus(reply.Status)
	}
	return result, ctx.Err()
}
