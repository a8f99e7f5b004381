package coordinator

import (
	"sync"

	"github.com/copal-archive/copal/capture"
)

func asksToSlowDown(r *capture.Result) bool {
	return r.Throttled || r.Retry || r.CrawlDelay > 0 || r.SessionLost != ""
}

// slowdowns counts, by host, the results that ask for a slower pace. A page that was leased before the
// schedule knew of such a result must not start: it goes back, for the schedule to decide. The zero value is ready to use.
type slowdowns struct {
	mu     sync.Mutex
	byHost map[string]hostSlowdowns
}

type hostSlowdowns struct {
	pages  int // leased
	seen   int
	stored int // of those seen, so that the schedule knows of them
}

// addPage returns how many of the host's slowdowns the schedule knows of.
func (s *slowdowns) addPage(host string) (stored int) {
	return s.update(host, func(h *hostSlowdowns) { h.pages++ }).stored
}

func (s *slowdowns) removePage(host string) { s.update(host, func(h *hostSlowdowns) { h.pages-- }) }
func (s *slowdowns) add(host string)        { s.update(host, func(h *hostSlowdowns) { h.seen++ }) }
func (s *slowdowns) markStored(host string) { s.update(host, func(h *hostSlowdowns) { h.stored++ }) }

func (s *slowdowns) count(host string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byHost[host].seen
}

// update forgets a host that has no page out and nothing left to store.
func (s *slowdowns) update(host string, change func(*hostSlowdowns)) hostSlowdowns {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byHost == nil {
		s.byHost = map[string]hostSlowdowns{}
	}
	h := s.byHost[host]
	change(&h)
	if h.pages == 0 && h.stored == h.seen {
		delete(s.byHost, host)
	} else {
		s.byHost[host] = h
	}
	return h
}
