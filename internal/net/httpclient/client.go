// Package httpclient is the only code that dials the web. It sends requests as Chrome
// would, guards the addresses they go to, and hands back responses as they came.
package httpclient

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// Config holds a Client's settings. The zero value reaches public addresses directly.
type Config struct {
	AllowPrivate bool
	Proxy        *url.URL       // http, https or socks5
	Roots        *x509.CertPool // nil for the system's

	// Resolve and Dial replace the system's, if set.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// A Client makes requests over connections that it pools.
type Client struct {
	*Guard
	dialer dialer
	pool   pool
}

// New returns a Client, which the caller must Close.
func New(cfg Config) *Client {
	guard := newGuard(cfg.AllowPrivate, newResolver(cfg.Resolve))
	if cfg.Dial == nil {
		cfg.Dial = new(net.Dialer).DialContext
	}
	c := &Client{Guard: guard}
	c.dialer = dialer{guard: guard, proxy: cfg.Proxy, dial: counting(cfg.Dial), roots: cfg.Roots, closeIdle: c.pool.closeOldestIdle}
	return c
}

// Close closes the pooled connections, which cuts any HTTP/2 exchange still under way.
func (c *Client) Close() { c.pool.close() }

// A Request is an HTTP request to send.
type Request struct {
	Method string
	URL    *weburl.URL
	Header http1.Header      // end-to-end fields in the order to send them, and Upgrade for a WebSocket
	Body   *io.SectionReader // nil if there is none
	Secret bool              // it is not to be sent to a server whose certificate is broken

	// ConnectionSlots, if set, is a semaphore that bounds the HTTP/1 connections which
	// one browser context has to this server. HTTP/2 needs no more than one.
	ConnectionSlots chan struct{}
}

// Upgrades reports whether the request opens a WebSocket.
func (r *Request) Upgrades() bool { return r.Header.HasToken("Upgrade", "websocket") }

// BodyReader returns the body from its start.
func (r *Request) BodyReader() io.Reader {
	if r.Body == nil {
		return http.NoBody
	}
	return io.NewSectionReader(r.Body, 0, r.Body.Size())
}

// Repeatable reports whether the request only reads, so that sending it twice has no side effect.
func (r *Request) Repeatable() bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// A Response is a response whose body is still to be read. The caller must call
// either CopyBody or, after a 101, Socket.Close.
type Response struct {
	*http1.Response
	Sent []byte // the head of the request, as sent
	Peer Peer

	// CopyBody writes the body as it came, chunk framing included.
	CopyBody func(w io.Writer) error
	Socket   io.ReadWriteCloser

	Dialogue func() string // what has been said on the control connection; only for FTP
}

// A Peer describes the connection that a response came over.
type Peer struct {
	IP          string
	Protocols   []string // as WARC-Protocol names them
	CipherSuite string
	CertError   error // why the certificate is not to be trusted, if it is not
	OldTLS      bool  // the server refused Chrome's handshake, and took an older one
}

// ErrUntrusted means that a Secret request was not sent.
var ErrUntrusted = errors.New("credentials are not sent to a server whose certificate is broken (--insecure-credentials permits it)")

func (p Peer) checkCredentials(r *Request) error {
	if r.Secret && p.CertError != nil {
		return fmt.Errorf("%w: %v", ErrUntrusted, p.CertError)
	}
	return nil
}

// Fetch sends r and reads the head of the response. Only dialling has a timeout
// of its own: the rest, the body included, lasts as long as ctx.
func (c *Client) Fetch(ctx context.Context, r *Request) (*Response, error) {
	if r.URL.IsFTP() {
		return c.fetchFTP(ctx, r.URL)
	}
	if r.URL.Scheme == "http" || r.Upgrades() {
		return c.fetchHTTP1(ctx, r)
	}
	var err error
	for range 2 { // a pooled connection may have died unnoticed
		var conn *http2Conn
		if conn, err = c.pool.multiplexed(ctx, r.URL, c.probe); err != nil {
			return nil, err
		}
		if conn == nil {
			break
		}
		if err := conn.peer.checkCredentials(r); err != nil {
			return nil, err
		}
		resp, err := conn.fetch(ctx, r)
		if err == nil || ctx.Err() != nil || !r.Repeatable() {
			return resp, err
		}
	}
	// Either the server has no HTTP/2, or its responses there are ones that only HTTP/1 can carry.
	return c.fetchHTTP1(ctx, r)
}

// probe connects to u's server in whichever version of HTTP it prefers.
func (c *Client) probe(ctx context.Context, u *weburl.URL) (*http1Conn, *http2Conn, error) {
	conn, peer, err := c.dialer.connect(ctx, u, "h2", "http/1.1")
	if err != nil {
		return nil, nil, err
	}
	if peer.Protocols[0] != "h2" {
		return newHTTP1Conn(conn, peer), nil, nil
	}
	multiplexed, err := newHTTP2Conn(ctx, conn, peer, u)
	return nil, multiplexed, err
}

func (c *Client) fetchHTTP1(ctx context.Context, r *Request) (*Response, error) {
	releaseSlot, err := acquireSlot(ctx, r.ConnectionSlots)
	if err != nil {
		return nil, err
	}
	resp, err := c.exchangeHTTP1(ctx, r)
	if err != nil || resp.Socket != nil {
		releaseSlot()
		return resp, err
	}
	const maxSlotTime = 5 * time.Second // a long body must not block the page's other requests
	timer := time.AfterFunc(maxSlotTime, releaseSlot)
	copyBody := resp.CopyBody
	resp.CopyBody = func(w io.Writer) error {
		defer releaseSlot()
		defer timer.Stop()
		return copyBody(w)
	}
	return resp, nil
}

func (c *Client) exchangeHTTP1(ctx context.Context, r *Request) (*Response, error) {
	d, keep := c.dialer, func(conn *http1Conn) { c.pool.keep(r.URL, conn) }
	if r.Upgrades() {
		// Proxies drop Upgrade from what they relay. The tunnel is not pooled,
		// or a relayed request would show the proxy's password to the server.
		d.alwaysTunnel, keep = true, func(conn *http1Conn) { _ = conn.Close() }
	} else if conn := c.pool.take(r.URL); conn != nil {
		if resp, err := conn.fetch(ctx, r, d.relay(r.URL), keep); !errors.Is(err, errStale) {
			return resp, err
		}
	}
	conn, peer, err := d.connect(ctx, r.URL, "http/1.1")
	if err != nil {
		return nil, err
	}
	return newHTTP1Conn(conn, peer).fetch(ctx, r, d.relay(r.URL), keep)
}

func acquireSlot(ctx context.Context, slots chan struct{}) (release func(), err error) {
	if slots == nil {
		return func() {}, nil
	}
	select {
	case slots <- struct{}{}:
		return sync.OnceFunc(func() { <-slots }), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
