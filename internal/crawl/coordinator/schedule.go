package coordinator

import (
	"cmp"
	"container/heap"
	"time"
)

// A schedule decides which host's page starts next. It holds counts, not URLs,
// and forgets a host that has nothing queued, running or to wait for.
type schedule struct {
	perHost, slots int
	delay          time.Duration

	hosts   map[string]*host
	ready   hostHeap // those that may start a page
	resting hostHeap // those within their delay
	turns   int

	queued, running int
	barred          int // of those queued, on hosts that have reached a limit
	unserved        int // hosts with pages queued and none running
}

type host struct {
	name            string
	queued, running int
	restsUntil      time.Time // zero if it does not rest
	started         int
	turn            int
	barred, parked  bool // by a limit; for its address

	crawlDelay time.Duration
	strikes    int       // refusals in a row
	backsOff   time.Time // until when

	heap  *hostHeap // the one that it is in, if any
	index int
}

func (h *host) unserved() bool { return h.queued > 0 && h.running == 0 && !h.barred }

func newSchedule(cfg Config) *schedule {
	return &schedule{
		perHost: cfg.PerHost, slots: cfg.Concurrency, delay: cfg.Delay, hosts: map[string]*host{},
		// Fewest running first, or a slow host would in time gather all the slots.
		ready:   hostHeap{less: func(a, b *host) bool { return cmp.Or(a.running-b.running, a.turn-b.turn) < 0 }},
		resting: hostHeap{less: func(a, b *host) bool { return a.restsUntil.Before(b.restsUntil) }},
	}
}

// queue changes the number of pages that wait on a host.
func (s *schedule) queue(name string, change int) {
	s.queued += change
	s.update(name, func(h *host) { h.queued += change })
}

// next picks a host that may start a page.
func (s *schedule) next(now time.Time) (name string, ok bool) {
	for h := s.resting.first(); h != nil && !h.restsUntil.After(now); h = s.resting.first() {
		s.update(h.name, func(h *host) { h.restsUntil = time.Time{} })
	}
	h, free := s.ready.first(), s.slots-s.running
	// Up to half the slots are kept for hosts that will want one when their delay is over.
	if h == nil || free <= 0 || h.running > 0 && free <= min(s.unserved, s.slots/2) {
		return "", false
	}
	return h.name, true
}

func (s *schedule) start(name string, now time.Time) {
	s.running++
	s.update(name, func(h *host) { h.running, h.started, h.turn = h.running+1, h.started+1, s.nextTurn() })
	s.pause(name, now)
}

// bar holds a host back until one of its pages ends.
func (s *schedule) bar(name string) { s.update(name, func(h *host) { h.barred = true }) }

func (s *schedule) end(name string, now time.Time) {
	s.pause(name, now)
	s.running--
	s.update(name, func(h *host) { h.running, h.barred = h.running-1, false })
}

// pause starts a host's delay anew.
func (s *schedule) pause(name string, now time.Time) {
	s.update(name, func(h *host) { h.restFor(max(s.delay, h.crawlDelay), now) })
}

// restFor never shortens a rest.
func (h *host) restFor(span time.Duration, now time.Time) {
	if until := now.Add(span); span > 0 && until.After(h.restsUntil) {
		h.restsUntil = until
	}
}

// nextWake returns when the next host's delay is over.
func (s *schedule) nextWake() (at time.Time, ok bool) {
	if h := s.resting.first(); h != nil {
		return h.restsUntil, true
	}
	return time.Time{}, false
}

// update changes a host, and files it where it then belongs.
func (s *schedule) update(name string, change func(*host)) {
	h := s.hosts[name]
	if h == nil {
		h = &host{name: name, turn: s.nextTurn()}
		s.hosts[name] = h
	}
	if h.heap != nil {
		heap.Remove(h.heap, h.index)
	}
	s.tally(h, -1)
	change(h)
	s.tally(h, 1)
	switch {
	case h.barred, h.parked:
	case !h.restsUntil.IsZero():
		heap.Push(&s.resting, h)
	case h.queued > 0 && (h.running == 0 || h.running < s.perHost && h.crawlDelay == 0 && h.strikes == 0):
		heap.Push(&s.ready, h)
	case h.queued == 0 && h.running == 0:
		delete(s.hosts, name)
	}
}

func (s *schedule) tally(h *host, sign int) {
	if h.unserved() {
		s.unserved += sign
	}
	if h.barred {
		s.barred += sign * h.queued
	}
}

func (s *schedule) nextTurn() int {
	s.turns++
	return s.turns
}
