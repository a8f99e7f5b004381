// Package proxy is the side of the recording proxy that faces Chrome. It turns
// Chrome's connections (plain, tunnelled, TLS, HTTP/2) into requests for a Handler.
//
// It does not use net/http's server, which loses the order of header fields and
// answers 400 to URLs that Chrome sends and sites serve, such as /100%.png.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

const (
	maxRequestBody = 64 << 20
	// closeGrace is how long a closing Listener still reads, for the beacons of a closing page.
	closeGrace   = 50 * time.Millisecond
	drainTimeout = time.Second
)

var errRequestTooLarge = fmt.Errorf("a request body is over %d MiB", maxRequestBody>>20)

// A Handler answers one request. An error reaches Chrome as a network error, never as a response.
type Handler func(ctx context.Context, r *httpclient.Request) (*Reply, error)

// A Reply is the response that Chrome gets.
type Reply struct {
	Status int
	Reason string
	Header http1.Header // end-to-end fields
	Body   io.ReadCloser

	// Hijack, if set, takes over the connection after the head, for a WebSocket.
	Hijack func(chrome io.ReadWriteCloser)
}

// A Listener serves one browser context.
type Listener struct {
	listener *net.TCPListener
	identity *Identity
	handler  Handler
	cancel   context.CancelFunc
	running  sync.WaitGroup
	closed   atomic.Bool   // after which the port may belong to another program
	grace    time.Duration // closeGrace, except in tests
}

// Listen starts a proxy on a free loopback port.
func Listen(identity *Identity, handler Handler) (*Listener, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("starting the recording proxy: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	l := &Listener{listener: listener, identity: identity, handler: handler, cancel: cancel, grace: closeGrace}
	l.running.Go(func() { l.accept(ctx) })
	return l, nil
}

// Address returns where the proxy listens.
func (l *Listener) Address() netip.AddrPort { return l.listener.Addr().(*net.TCPAddr).AddrPort() }

// Close ends every connection, and returns once no Handler is running.
func (l *Listener) Close() {
	if !l.closed.Swap(true) {
		l.drainBacklog()
	}
	_ = l.listener.Close()
	l.cancel()
	l.running.Wait()
}

// drainBacklog returns once the connections made so far are accepted: closing would drop
// them and their beacons. They are accepted in order, so it makes one more and waits for that.
func (l *Listener) drainBacklog() {
	conn, err := net.DialTimeout("tcp4", l.Address().String(), drainTimeout)
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(drainTimeout))
	_, _ = io.WriteString(conn, "CONNECT copal.invalid:0 HTTP/1.1\r\n\r\n")
	_, _ = conn.Read(make([]byte, 1))
}

// acceptOne waits out a shortage of descriptors, which is no fault of the page's. Chrome's connection stays in the backlog meanwhile.
func (l *Listener) acceptOne(ctx context.Context) (net.Conn, error) {
	const pause, maxTries = 100 * time.Millisecond, 600
	for tries := 1; ; tries++ {
		conn, err := l.listener.Accept()
		isShortage := errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
		if !isShortage || tries == maxTries || ctx.Err() != nil {
			return conn, err
		}
		time.Sleep(pause)
	}
}

func (l *Listener) accept(ctx context.Context) {
	for {
		conn, err := l.acceptOne(ctx)
		if err != nil {
			l.closed.Store(true)
			_ = l.listener.Close() // so that Chrome fails, and does not hang
			return
		}
		l.running.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(l.grace)) })()
			l.serveHTTP1(ctx, conn, "")
		})
	}
}
