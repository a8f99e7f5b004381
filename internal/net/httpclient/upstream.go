package httpclient

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
)

var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// ParseProxy reads the URL of an upstream proxy. Its errors leave the password out.
func ParseProxy(s string) (*url.URL, error) {
	u, err := url.Parse(s)
	if err != nil || proxyPorts[u.Scheme] == "" || u.Hostname() == "" {
		return nil, errors.New("the proxy must be written as http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT")
	}
	return u, nil
}

func (d dialer) socks() bool { return d.proxy.Scheme == "socks5" || d.proxy.Scheme == "socks5h" }

// relay returns the proxy that is sent requests for u as plain HTTP, or nil if they go to the server itself or by tunnel.
func (d dialer) relay(u *weburl.URL) *url.URL {
	if d.proxy == nil || d.socks() || d.alwaysTunnel || u.Scheme != "http" {
		return nil
	}
	return d.proxy
}

func (d dialer) throughProxy(ctx context.Context, u *weburl.URL) (net.Conn, error) {
	conn, err := d.dialProxy(ctx, u)
	if err != nil {
		// Not wrapped: a proxy that is down must not be reported as a site that is down.
		return nil, fmt.Errorf("upstream proxy %s: %s", d.proxy.Host, err.Error())
	}
	return conn, nil
}

func (d dialer) dialProxy(ctx context.Context, u *weburl.URL) (net.Conn, error) {
	if d.socks() {
		socks, err := proxy.FromURL(d.proxy, contextDialer(d.dial))
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", u.Address())
	}
	conn, err := d.dial(ctx, "tcp", net.JoinHostPort(d.proxy.Hostname(), cmp.Or(d.proxy.Port(), proxyPorts[d.proxy.Scheme])))
	if err != nil {
		return nil, err
	}
	if d.proxy.Scheme == "https" {
		secured := tls.Client(conn, &tls.Config{ServerName: d.proxy.Hostname(), RootCAs: d.roots})
		if err := secured.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		conn = secured
	}
	if d.relay(u) != nil {
		return conn, nil
	}
	if err := tunnel(ctx, conn, d.proxy, u); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func tunnel(ctx context.Context, conn net.Conn, through *url.URL, u *weburl.URL) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	header := withProxyLogin(http1.Header{{Name: "Host", Value: u.Address()}}, through)
	if _, err := conn.Write(http1.Format("CONNECT "+u.Address()+" HTTP/1.1", header)); err != nil {
		return err
	}
	resp, err := http1.ReadResponse(bufio.NewReader(conn)) // servers speak second, so nothing else is buffered
	if err != nil {
		return err
	}
	if len(resp.Raw) == 0 {
		return errors.New("it does not speak HTTP")
	}
	if resp.Status != http.StatusOK {
		return fmt.Errorf("it answered %d %s", resp.Status, resp.Reason)
	}
	return nil
}

func withProxyLogin(h http1.Header, through *url.URL) http1.Header {
	if through.User == nil {
		return h
	}
	password, _ := through.User.Password()
	return h.With("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(through.User.Username()+":"+password)))
}

type contextDialer func(ctx context.Context, network, address string) (net.Conn, error)

func (d contextDialer) Dial(network, address string) (net.Conn, error) {
	return d(context.Background(), network, address)
}

func (d contextDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return d(ctx, network, address)
}
