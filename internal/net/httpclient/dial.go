package httpclient

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	connectTimeout = 20 * time.Second       // for the name, the connection and the handshake
	dialStagger    = 250 * time.Millisecond // before the next address is tried too, as in RFC 8305
)

type dialer struct {
	guard *Guard
	proxy *url.URL
	dial  dialFunc
	roots *x509.CertPool

	closeIdle func() (closedAny bool)

	alwaysTunnel bool // through an HTTP proxy, even for an http URL
}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// open connects to u's server. The address is "" if only an upstream proxy knows it.
func (d dialer) open(ctx context.Context, u *weburl.URL) (conn net.Conn, ip string, err error) {
	d.awaitRoom(ctx)
	for giveUpAt := time.Now().Add(shortageTimeout); ; {
		if conn, ip, err = d.openOnce(ctx, u); !isShortage(err) {
			return conn, ip, err
		}
		if time.Now().After(giveUpAt) || !d.closeIdle() && !pause(ctx) {
			return nil, "", fmt.Errorf("%w: %v", ErrShortage, err)
		}
	}
}

func (d dialer) openOnce(ctx context.Context, u *weburl.URL) (conn net.Conn, ip string, err error) {
	addresses, err := d.guard.permitted(ctx, u)
	if d.proxy != nil {
		if isRefusal(err) {
			return nil, "", err
		}
		conn, err := d.throughProxy(ctx, u) // which may know names that this machine does not
		return conn, "", err
	}
	if err != nil {
		return nil, "", err
	}
	return d.race(ctx, addresses)
}

// race dials the addresses in turn, without waiting long for any, and keeps the first to connect.
func (d dialer) race(ctx context.Context, addresses []netip.AddrPort) (net.Conn, string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn net.Conn
		ip   string
		err  error
	}
	var (
		attempts = make(chan attempt)
		running  int
		best     attempt
	)
	for len(addresses) > 0 || running > 0 {
		var stagger <-chan time.Time
		if len(addresses) > 0 {
			go func(address netip.AddrPort) {
				conn, err := d.dial(ctx, "tcp", address.String())
				attempts <- attempt{conn, address.Addr().String(), err}
			}(addresses[0])
			addresses = addresses[1:]
			running++
			stagger = time.After(dialStagger)
		}
		select {
		case <-stagger:
		case a := <-attempts:
			running--
			switch {
			case a.err == nil && best.conn != nil:
				_ = a.conn.Close()
			case a.err == nil:
				best, addresses = a, nil
				cancel()
			case best == attempt{}:
				best.err = a.err
			}
		}
	}
	return best.conn, best.ip, best.err
}
