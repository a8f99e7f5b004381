package politeness

import (
	"fmt"
	"time"
)

const (
	firstBackoff = 2 * time.Second // doubled for each refusal in a row
	maxBackoff   = 5 * time.Minute
	// A host that asks for more gets this, or a crawl could never end.
	maxCrawlDelay = 5 * time.Minute
	maxRetryAfter = 24 * time.Hour
)

// Feedback is what a page's result says of its host.
type Feedback struct {
	CrawlDelay, RetryAfter time.Duration
	NoRequest              bool // no request was made
	Overloaded             bool // something failed in a way that more requests would make worse
	Throttled              bool // the page itself got the status 429 or 503
	Reason                 string
}

// Adapt slows down on a host, or stops doing so, when one of its pages has ended. If that begins a pause, it returns the wait.
func (s *Schedule) Adapt(name string, now time.Time, feedback Feedback) (wait Wait) {
	s.update(name, func(h *host) {
		backingOff := now.Before(h.backoffUntil)
		switch {
		case feedback.NoRequest && !backingOff && h.running == 0:
			h.nextAllowed = time.Time{} // its delay was over before this page's turn
			return
		case backingOff: // this page began before the host said so
		case feedback.Throttled:
			h.throttleCount++
		default:
			h.throttleCount = 0
		}
		h.crawlDelay = min(feedback.CrawlDelay, maxCrawlDelay)
		h.delayFor(h.crawlDelay, now)
		if feedback.Overloaded {
			backoff := min(firstBackoff<<min(max(h.throttleCount-1, 0), 10), maxBackoff)
			h.pause(now, backoff, feedback.Reason, feedback.RetryAfter)
			wait = h.wait()
		}
	})
	return wait
}

// pause lasts as long as the host has asked for, if that is longer. It never shortens an earlier one.
func (h *host) pause(now time.Time, span time.Duration, reason string, retryAfter time.Duration) {
	if retryAfter > span {
		span = min(retryAfter, maxRetryAfter)
		reason = fmt.Sprintf("%s, and its Retry-After asks for %v", reason, retryAfter.Round(time.Second))
	}
	if until := now.Add(span); until.After(h.backoffUntil) && !h.held {
		h.backoffUntil, h.pauseReason = until, reason
	}
	h.delayFor(span, now)
}
