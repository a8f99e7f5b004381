package politeness

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// failuresBeforeProbe is how many pages in a row must fail before their host is suspected.
const failuresBeforeProbe = 2

// An outage is what is known of a host whose pages fail as they would if it were down.
type outage struct {
	failures  int       // pages in a row
	wantProbe bool      // its next turn is a probe
	isProbing bool      // and has begun
	downSince time.Time // zero unless the last probe failed
	givenUp   bool      // the crawl may end without it
	held      bool      // and does not even probe it
}

// A Wait says why a host's pages do not start.
type Wait struct {
	Host    string    `json:"host"`
	Queued  int       `json:"queued"`
	Reason  string    `json:"reason"`
	Until   time.Time `json:"until,omitzero" doc:"When it is asked again."`
	GivenUp bool      `json:"given_up,omitempty" doc:"The crawl ends without it, unless it answers before the other hosts are done."`
}

// NoteAnswer ends a host's outage. It returns how long the host was known to be down.
func (s *Schedule) NoteAnswer(name string, now time.Time) (wasDown time.Duration) {
	s.update(name, func(h *host) {
		if h.wantProbe && !h.isProbing { // this page may have been served before those that have failed
			return
		}
		if !h.downSince.IsZero() {
			wasDown = now.Sub(h.downSince)
		}
		h.outage, h.hasAnswered = outage{held: h.held, givenUp: h.held}, true
	})
	return wasDown
}

// NoteFailure counts a page that its host has not served. A host that can be probed is, before a page has its last try.
func (s *Schedule) NoteFailure(name string, canProbe, isLastTryNext bool) {
	s.update(name, func(h *host) {
		h.hasAnswered = false
		h.failures++
		h.wantProbe = h.wantProbe || canProbe && (h.failures >= failuresBeforeProbe || isLastTryNext)
	})
}

// NoteFailedProbe pauses a host for half as long as it has been down, and returns its wait.
func (s *Schedule) NoteFailedProbe(name string, now time.Time, reason string, retryAfter time.Duration) (wait Wait) {
	s.update(name, func(h *host) {
		h.downSince = cmp.Or(h.downSince, now)
		downFor := now.Sub(h.downSince)
		h.givenUp = downFor >= s.outageWait
		pause := min(max(downFor/2, firstBackoff), maxBackoff)
		if !h.givenUp {
			pause = min(pause, s.outageWait-downFor)
		}
		h.pause(now, pause, reason, retryAfter)
		wait = h.wait()
	})
	return wait
}

// Hold gives a host up for this run, since waiting would not help.
func (s *Schedule) Hold(name, reason string) {
	s.update(name, func(h *host) { h.held, h.givenUp, h.pauseReason, h.backoffUntil = true, true, reason, time.Time{} })
}

// WantsProbe reports whether a host that Next has returned must be probed before its next page.
func (s *Schedule) WantsProbe(name string) bool { return s.hosts[name].wantProbe }

// IsDown reports whether a host's last probe has failed.
func (s *Schedule) IsDown(name string) bool {
	h := s.hosts[name]
	return h != nil && !h.downSince.IsZero()
}

func (h *host) wait() Wait {
	return Wait{Host: h.name, Queued: h.queued, Reason: h.pauseReason, Until: h.backoffUntil, GivenUp: h.givenUp}
}

// Waits returns the hosts that are down or have asked for a pause, those with the most pages first.
func (s *Schedule) Waits(now time.Time) (waits []Wait) {
	for name, h := range s.paused {
		if h.backoffUntil.After(now) || h.givenUp || !h.downSince.IsZero() {
			waits = append(waits, h.wait())
		} else {
			delete(s.paused, name)
		}
	}
	waits = slices.DeleteFunc(waits, func(w Wait) bool { return w.Queued == 0 })
	slices.SortFunc(waits, func(a, b Wait) int { return cmp.Or(b.Queued-a.Queued, cmp.Compare(a.Host, b.Host)) })
	return waits
}

// Describe says who is waiting, why and until when.
func (w Wait) Describe() string {
	if w.Until.IsZero() {
		return fmt.Sprintf("%s is left for another run, with %d queued: %s", w.Host, w.Queued, w.Reason)
	}
	return fmt.Sprintf("%s is waiting until %s, with %d queued: %s", w.Host, w.Until.Format("Jan 2 15:04:05 MST"), w.Queued, w.Reason)
}
