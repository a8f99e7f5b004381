package politeness

import (
	"cmp"
	"context"
	"sync"
	"time"
)

const (
	maxLookups    = 64 // at once
	lookupTimeout = 10 * time.Second
)

// addresses makes the hosts that share an IP address take turns, if the crawl counts by address.
type addresses struct {
	byHost map[string]*address
	byIP   map[string]*address

	results chan Lookup
	waiting []string // hosts whose lookup has not begun
	running int
	lookups sync.WaitGroup
	ctx     context.Context
	stop    context.CancelFunc
}

// A Lookup is the address that was found for a host.
type Lookup struct{ host, address string }

type address struct {
	running     int
	nextAllowed time.Time
	waiting     []string // hosts
}

func newAddresses() *addresses {
	a := &addresses{byHost: map[string]*address{}, byIP: map[string]*address{}, results: make(chan Lookup, maxLookups)}
	a.ctx, a.stop = context.WithCancel(context.Background())
	return a
}

// AdmitByAddress reports whether a host's IP address lets it start a page. If not, Next skips the host until that may have changed.
func (s *Schedule) AdmitByAddress(name string, now time.Time) bool {
	if s.resolve == nil {
		return true
	}
	at := s.addresses.byHost[name]
	switch {
	case at == nil:
		s.addresses.waiting = append(s.addresses.waiting, name)
		s.startLookups()
	case at.running >= s.perHost:
		at.waiting = append(at.waiting, name)
	case now.Before(at.nextAllowed):
		s.update(name, func(h *host) { h.nextAllowed = at.nextAllowed })
		return false
	default:
		return true
	}
	s.update(name, func(h *host) { h.waitingForIP = true })
	return false
}

func (s *Schedule) startLookups() {
	a := s.addresses
	for len(a.waiting) > 0 && a.running < maxLookups {
		name := a.waiting[0]
		a.waiting = a.waiting[1:]
		a.running++
		a.lookups.Go(func() {
			ctx, cancel := context.WithTimeout(a.ctx, lookupTimeout)
			defer cancel()
			a.results <- Lookup{name, cmp.Or(s.resolve(ctx, name), name)}
		})
	}
}

// Lookups delivers the addresses that are found in the background. Pass each to SetAddress.
func (s *Schedule) Lookups() <-chan Lookup { return s.addresses.results }

// SetAddress lets the host of a finished lookup take its turn.
func (s *Schedule) SetAddress(found Lookup) {
	a := s.addresses
	if a.byIP[found.address] == nil {
		a.byIP[found.address] = new(address)
	}
	a.byHost[found.host] = a.byIP[found.address]
	s.update(found.host, func(h *host) { h.waitingForIP = false })
	a.running--
	s.startLookups()
}

func (s *Schedule) startOnAddress(name string, now time.Time) {
	if at := s.addresses.byHost[name]; at != nil {
		at.running++
		at.nextAllowed = now.Add(s.delay)
	}
}

func (s *Schedule) endOnAddress(name string, now time.Time) {
	at := s.addresses.byHost[name]
	if at == nil {
		return
	}
	at.running--
	at.nextAllowed = now.Add(s.delay)
	for _, waiting := range at.waiting {
		s.update(waiting, func(h *host) { h.waitingForIP = false })
	}
	at.waiting = nil
}

// Close stops the lookups.
func (s *Schedule) Close() {
	s.addresses.stop()
	s.addresses.lookups.Wait()
}
