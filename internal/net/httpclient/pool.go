package httpclient

import (
	"context"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	idleTimeout = 15 * time.Second
	maxIdle     = 32 // HTTP/1 connections to one server
)

// A pool holds the open connections, and forgets a server when it has none.
type pool struct {
	mu      sync.Mutex
	servers map[string]*server // by origin
	closed  bool
}

type server struct {
	idle        []*http1Conn
	http2       []*http2Conn
	http1Only   bool
	pendingDial *pendingDial // the dial in progress
	expiry      *time.Timer
	lastUsed    time.Time
}

type pendingDial struct {
	done chan struct{}
	err  error // shared with the waiting requests, which would each take as long to fail
}

type prober func(context.Context, *weburl.URL) (*http1Conn, *http2Conn, error)

// multiplexed reserves a stream on an HTTP/2 connection, or returns nil if the
// server has only HTTP/1. Requests that come together share one dial.
func (p *pool) multiplexed(ctx context.Context, u *weburl.URL, probe prober) (*http2Conn, error) {
	for ctx.Err() == nil {
		p.mu.Lock()
		s := p.server(u)
		if conn := s.reserve(); conn != nil || s.http1Only {
			p.mu.Unlock()
			return conn, nil
		}
		pending := s.pendingDial
		if pending == nil {
			s.pendingDial = &pendingDial{done: make(chan struct{})}
		}
		p.mu.Unlock()
		if pending == nil {
			return p.probe(ctx, s, u, probe)
		}
		select {
		case <-pending.done:
			if pending.err != nil {
				return nil, pending.err
			}
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

func (p *pool) probe(ctx context.Context, s *server, u *weburl.URL, probe prober) (*http2Conn, error) {
	plain, multiplexed, err := probe(ctx, u)
	if plain != nil {
		plain.reused = true // it may wait for its turn, and go stale
		p.keep(u, plain)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if multiplexed != nil && p.closed {
		_ = multiplexed.Close()
		multiplexed, err = nil, net.ErrClosed
	}
	if ctx.Err() == nil { // a cancelled request says nothing about the server
		s.pendingDial.err = err
	}
	close(s.pendingDial.done)
	s.pendingDial, s.http1Only = nil, plain != nil
	if multiplexed != nil {
		s.http2 = append(s.http2, multiplexed)
	}
	return multiplexed, err
}

func (s *server) reserve() *http2Conn {
	s.http2 = slices.DeleteFunc(s.http2, func(c *http2Conn) bool { return c.Err() != nil })
	for _, conn := range s.http2 {
		if conn.Reserve() == nil {
			return conn
		}
	}
	return nil
}

func (p *pool) take(u *weburl.URL) *http1Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.server(u)
	if len(s.idle) == 0 {
		return nil
	}
	conn := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return conn
}

func (p *pool) keep(u *weburl.URL, conn *http1Conn) {
	p.mu.Lock()
	s := p.server(u)
	room := len(s.idle) < maxIdle && !p.closed && openConnections.Load() < int64(MaxConnections())*3/4
	if room {
		s.idle = append(s.idle, conn)
	}
	p.mu.Unlock()
	if !room {
		_ = conn.Close()
	}
}

// server returns what is known of u's server, and puts off its expiry. The caller holds p.mu.
func (p *pool) server(u *weburl.URL) *server {
	origin := u.Origin()
	if s := p.servers[origin]; s != nil {
		s.expiry.Reset(idleTimeout)
		s.lastUsed = time.Now()
		return s
	}
	if p.servers == nil {
		p.servers = map[string]*server{}
	}
	s := &server{lastUsed: time.Now(), expiry: time.AfterFunc(idleTimeout, func() { p.expire(origin) })}
	p.servers[origin] = s
	return s
}

func (p *pool) expire(origin string) {
	p.mu.Lock()
	s := p.servers[origin]
	if s != nil && (s.pendingDial != nil || slices.ContainsFunc(s.http2, func(c *http2Conn) bool { return c.InFlight() > 0 })) {
		s.expiry.Reset(idleTimeout)
		s = nil
	} else {
		delete(p.servers, origin)
	}
	p.mu.Unlock()
	if s != nil {
		s.close()
	}
}

// closeOldestIdle closes the idle connections of the server that has been unused the longest.
func (p *pool) closeOldestIdle() (closedAny bool) {
	isIdle := func(c *http2Conn) bool { return c.InFlight() == 0 }
	p.mu.Lock()
	var oldest *server
	for _, s := range p.servers {
		if (oldest == nil || s.lastUsed.Before(oldest.lastUsed)) && (len(s.idle) > 0 || slices.ContainsFunc(s.http2, isIdle)) {
			oldest = s
		}
	}
	var idle []io.Closer
	if oldest != nil {
		for _, conn := range oldest.idle {
			idle = append(idle, conn)
		}
		if i := slices.IndexFunc(oldest.http2, isIdle); i >= 0 {
			idle = append(idle, oldest.http2[i])
			oldest.http2 = slices.Delete(oldest.http2, i, i+1)
		}
		oldest.idle = nil
	}
	p.mu.Unlock()
	for _, conn := range idle {
		_ = conn.Close()
	}
	return len(idle) > 0
}

func (p *pool) close() {
	p.mu.Lock()
	servers := p.servers
	p.servers, p.closed = nil, true
	p.mu.Unlock()
	for _, s := range servers {
		s.close()
	}
}

func (s *server) close() {
	s.expiry.Stop()
	for _, conn := range s.idle {
		_ = conn.Close()
	}
	for _, conn := range s.http2 {
		_ = conn.Close()
	}
}
