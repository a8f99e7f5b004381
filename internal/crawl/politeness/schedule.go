// Package politeness decides which host may start a page, and when. It never blocks, and is for one goroutine at a time.
package politeness

import (
	"cmp"
	"container/heap"
	"context"
	"time"
)

// Options are the limits of a Schedule.
type Options struct {
	PerHost int           // pages in flight on one host
	Slots   int           // pages in flight in all
	Delay   time.Duration // from the last start or end of a page to the next start on its host

	OutageWait time.Duration // for a host that is down, before the crawl may end without it

	// Resolve, if set, gives a host's IP address, by which PerHost and Delay then count too.
	Resolve func(ctx context.Context, host string) string
}

// A Schedule decides which host's page starts next. It holds counts, not URLs,
// and forgets a host that has nothing queued, running or to wait for.
type Schedule struct {
	perHost, slots int
	delay          time.Duration
	outageWait     time.Duration
	resolve        func(ctx context.Context, host string) string
	addresses      *addresses

	hosts   map[string]*host
	paused  map[string]*host // those that may have a Wait
	ready   hostHeap         // those that may start a page, and answered the last time
	unknown hostHeap         // the others that may
	delayed hostHeap         // those within their delay
	turns   int

	queued, running int
	blocked         int // of those queued, on hosts that have reached a limit or are given up
	unserved        int // hosts with pages queued and none running
	answering       int // hosts with pages queued that answered the last time
	runningUnknown  int // pages on the hosts that did not
}

type host struct {
	name            string
	queued, running int
	nextAllowed     time.Time // zero if it need not wait
	started         int
	turn            int
	blocked         bool // by a limit, or a lost login
	waitingForIP    bool

	crawlDelay    time.Duration
	throttleCount int // responses with 429 or 503 in a row
	backoffUntil  time.Time
	pauseReason   string
	hasAnswered   bool // the last time
	outage

	heap  *hostHeap // the one that it is in, if any
	index int
}

func (h *host) unserved() bool {
	return h.queued > 0 && h.running == 0 && !h.blocked && h.downSince.IsZero() && !h.held
}

func (h *host) mustGoSingly() bool { return h.crawlDelay > 0 || h.throttleCount > 0 || h.wantProbe }

// goesBefore puts the fewest running first, or a slow host would in time gather all the slots.
func goesBefore(a, b *host) bool { return cmp.Or(a.running-b.running, a.turn-b.turn) < 0 }

// New returns an empty Schedule. The caller must Close it.
func New(o Options) *Schedule {
	return &Schedule{
		perHost: o.PerHost, slots: o.Slots, delay: o.Delay, outageWait: o.OutageWait, resolve: o.Resolve,
		addresses: newAddresses(), hosts: map[string]*host{}, paused: map[string]*host{},
		ready:   hostHeap{less: goesBefore},
		unknown: hostHeap{less: goesBefore},
		delayed: hostHeap{less: func(a, b *host) bool { return a.nextAllowed.Before(b.nextAllowed) }},
	}
}

// Slots is how many pages may be in flight in all.
func (s *Schedule) Slots() int { return s.slots }

// SetSlots changes that number, as workers come and go.
func (s *Schedule) SetSlots(slots int) { s.slots = slots }

// AddQueued changes the number of pages that wait on a host.
func (s *Schedule) AddQueued(name string, change int) {
	s.queued += change
	s.update(name, func(h *host) { h.queued += change })
}

// Next picks a host that may start a page.
func (s *Schedule) Next(now time.Time) (name string, ok bool) {
	for h := s.delayed.first(); h != nil && !h.nextAllowed.After(now); h = s.delayed.first() {
		s.update(h.name, func(h *host) { h.nextAllowed = time.Time{} })
	}
	h := s.ready.first()
	// Up to a quarter of the slots are kept from hosts that may never answer.
	hasRoom := s.runningUnknown < s.slots-min(s.answering, s.slots/4)
	if other := s.unknown.first(); other != nil && hasRoom && (h == nil || goesBefore(other, h)) {
		h = other
	}
	free := s.slots - s.running
	// Up to half the slots are kept for hosts that will want one when their delay is over.
	if h == nil || free <= 0 || h.running > 0 && free <= min(s.unserved, s.slots/2) {
		return "", false
	}
	return h.name, true
}

// Start counts a page as in flight.
func (s *Schedule) Start(name string, now time.Time) {
	s.running++
	s.update(name, func(h *host) {
		h.running++
		h.started++
		h.isProbing = h.wantProbe
		h.turn = s.nextTurn()
	})
	s.RestartDelay(name, now)
	s.startOnAddress(name, now)
}

// Block holds a host back until one of its pages ends.
func (s *Schedule) Block(name string) { s.update(name, func(h *host) { h.blocked = true }) }

// End counts a page as no longer in flight.
func (s *Schedule) End(name string, now time.Time) {
	s.endOnAddress(name, now)
	s.RestartDelay(name, now)
	s.running--
	s.update(name, func(h *host) {
		h.running--
		h.blocked = false
		h.nextAllowed = cmp.Or(h.nextAllowed, now) // so that it is not forgotten before its result is stored
	})
}

// RestartDelay starts a host's delay anew.
func (s *Schedule) RestartDelay(name string, now time.Time) {
	s.update(name, func(h *host) { h.delayFor(max(s.delay, h.crawlDelay), now) })
}

// delayFor never shortens a delay.
func (h *host) delayFor(span time.Duration, now time.Time) {
	if until := now.Add(span); span > 0 && until.After(h.nextAllowed) {
		h.nextAllowed = until
	}
}

// NextWake returns when the next host's delay is over.
func (s *Schedule) NextWake() (at time.Time, ok bool) {
	if h := s.delayed.first(); h != nil {
		return h.nextAllowed, true
	}
	return time.Time{}, false
}

// update changes a host, and moves it to the heap where it then belongs.
func (s *Schedule) update(name string, change func(*host)) {
	h := s.hosts[name]
	if h == nil {
		h = &host{name: name, turn: s.nextTurn()}
		s.hosts[name] = h
	}
	if h.heap != nil {
		heap.Remove(h.heap, h.index)
	}
	s.addToTotals(h, -1)
	change(h)
	s.addToTotals(h, 1)
	if h.pauseReason != "" {
		s.paused[name] = h
	}
	mayStart := h.queued > 0 && (h.running == 0 || h.running < s.perHost && !h.mustGoSingly())
	switch {
	case h.blocked, h.waitingForIP, h.held:
	case !h.nextAllowed.IsZero():
		heap.Push(&s.delayed, h)
	case mayStart && h.hasAnswered:
		heap.Push(&s.ready, h)
	case mayStart:
		heap.Push(&s.unknown, h)
	case h.queued == 0 && h.running == 0:
		delete(s.hosts, name)
		delete(s.paused, name)
	}
}

func (s *Schedule) addToTotals(h *host, sign int) {
	if h.unserved() {
		s.unserved += sign
	}
	if h.blocked || h.givenUp {
		s.blocked += sign * h.queued
	}
	if !h.hasAnswered {
		s.runningUnknown += sign * h.running
	} else if h.queued > 0 && !h.blocked {
		s.answering += sign
	}
}

func (s *Schedule) nextTurn() int {
	s.turns++
	return s.turns
}
