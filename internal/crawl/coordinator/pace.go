package coordinator

import "time"

const (
	firstBackoff   = 2 * time.Second // doubled for each refusal in a row
	longestBackoff = 5 * time.Minute
	// A host that asks for more gets this, or a crawl could never end.
	longestCrawlDelay = 5 * time.Minute
	longestRetryAfter = 24 * time.Hour
)

// A signal is what a page's result says of its host.
type signal struct {
	crawlDelay, retryAfter time.Duration
	unasked                bool // no request was made
	strained               bool // something failed in a way that haste makes worse
	refused                bool // the page itself was answered with 429 or 503
}

// pace takes note of a page that has ended.
func (s *schedule) pace(name string, now time.Time, sign signal) {
	s.update(name, func(h *host) {
		backingOff := now.Before(h.backsOff)
		switch {
		case sign.unasked && !backingOff && h.running == 0:
			h.restsUntil = time.Time{} // it had rested before this page's turn
			return
		case backingOff: // this page began before the host said so
		case sign.refused:
			h.strikes++
		default:
			h.strikes = 0
		}
		h.crawlDelay = min(sign.crawlDelay, longestCrawlDelay)
		h.restFor(h.crawlDelay, now)
		if sign.strained {
			backoff := min(firstBackoff<<min(max(h.strikes-1, 0), 10), longestBackoff)
			h.restFor(max(backoff, min(sign.retryAfter, longestRetryAfter)), now)
			h.backsOff = h.restsUntil
		}
	})
}
