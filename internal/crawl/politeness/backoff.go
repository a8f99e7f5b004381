package politeness

import "time"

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
}

// Adapt slows down on a host, or stops doing so, when one of its pages has ended.
func (s *Schedule) Adapt(name string, now time.Time, feedback Feedback) {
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
			h.delayFor(max(backoff, min(feedback.RetryAfter, maxRetryAfter)), now)
			h.backoffUntil = h.nextAllowed
		}
	})
}
