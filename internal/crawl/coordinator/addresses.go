package coordinator

import (
	"cmp"
	"context"
	"sync"
	"time"
)

const (
	lookupsAtOnce = 64
	lookupTimeout = 10 * time.Second
)

// addresses makes the hosts that share an IP address take turns, if the crawl counts by address.
type addresses struct {
	cfg   Config
	hosts *schedule
	of    map[string]*address // by host
	all   map[string]*address

	found   chan lookup
	unknown []string // hosts that wait for a lookup to begin
	looking int
	lookups sync.WaitGroup
	ctx     context.Context
	stop    context.CancelFunc
}

type lookup struct{ host, address string }

type address struct {
	running    int
	restsUntil time.Time
	waiting    []string
}

func newAddresses(cfg Config, hosts *schedule) *addresses {
	a := &addresses{cfg: cfg, hosts: hosts, of: map[string]*address{}, all: map[string]*address{}, found: make(chan lookup, lookupsAtOnce)}
	a.ctx, a.stop = context.WithCancel(context.Background())
	return a
}

// admit reports whether a host may start a page. If not, the schedule will not offer it until it may be asked about again.
func (a *addresses) admit(name string, now time.Time) bool {
	switch at := a.of[name]; {
	case a.cfg.Resolve == nil:
		return true
	case at == nil:
		a.unknown = append(a.unknown, name)
		a.lookUp()
	case at.running >= a.cfg.PerHost:
		at.waiting = append(at.waiting, name)
	case now.Before(at.restsUntil):
		a.hosts.update(name, func(h *host) { h.restsUntil = at.restsUntil })
		return false
	default:
		return true
	}
	a.hosts.update(name, func(h *host) { h.parked = true })
	return false
}

func (a *addresses) lookUp() {
	for ; len(a.unknown) > 0 && a.looking < lookupsAtOnce; a.looking++ {
		name := a.unknown[0]
		a.unknown = a.unknown[1:]
		a.lookups.Go(func() {
			ctx, cancel := context.WithTimeout(a.ctx, lookupTimeout)
			defer cancel()
			a.found <- lookup{name, cmp.Or(a.cfg.Resolve(ctx, name), name)}
		})
	}
}

func (a *addresses) learn(found lookup) {
	a.all[found.address] = cmp.Or(a.all[found.address], new(address))
	a.of[found.host] = a.all[found.address]
	a.hosts.update(found.host, func(h *host) { h.parked = false })
	a.looking--
	a.lookUp()
}

func (a *addresses) start(name string, now time.Time) {
	if at := a.of[name]; at != nil {
		at.running, at.restsUntil = at.running+1, now.Add(a.cfg.Delay)
	}
}

func (a *addresses) end(name string, now time.Time) {
	at := a.of[name]
	if at == nil {
		return
	}
	at.running, at.restsUntil = at.running-1, now.Add(a.cfg.Delay)
	for _, waiting := range at.waiting {
		a.hosts.update(waiting, func(h *host) { h.parked = false })
	}
	at.waiting = nil
}

func (a *addresses) close() {
	a.stop()
	a.lookups.Wait()
}
