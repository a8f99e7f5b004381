package httpclient

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
)

const (
	tunnelOpen = "HTTP/1.1 200 Connected\r\n\r\n"
	login      = "Proxy-Authorization: Basic bWU6c2VjcmV0\r\n"
)

// splice joins p to a server of the test's, whatever p asked for.
func splice(p peer, server net.Addr) {
	conn := must(net.Dial("tcp", server.String()))
	done := make(chan struct{})
	go func() { defer close(done); _, _ = io.Copy(p, conn) }()
	_, _ = io.Copy(conn, p.in)
	_ = conn.Close()
	<-done
}

func proxied(t *testing.T, scheme string, script func(peer)) *rig {
	return newRig(t, serve(t, script), Config{Proxy: must(ParseProxy(scheme + "://me:secret@proxy.test:3128"))})
}

func TestHTTPProxyRelaysPlainRequests(t *testing.T) {
	seen := make(chan string, 1)
	r := proxied(t, "http", func(p peer) { seen <- p.answer(okReply) })
	resp := wantBody(t, r.Client, get("http://example.com/a"), "ok")
	const fields = " HTTP/1.1\r\nHost: example.com\r\nConnection: keep-alive\r\n"
	if got := <-seen; got != "GET http://example.com/a"+fields+login+"\r\n" || r.dialled.Load() != "proxy.test:3128" {
		t.Errorf("%v got %q", r.dialled.Load(), got)
	}
	if string(resp.Sent) != "GET /a"+fields+"\r\n" || resp.Peer.IP != "" {
		t.Errorf("the proxy shows in the record: %q from %q", resp.Sent, resp.Peer.IP)
	}
}

func TestHTTPProxyTunnelsTLS(t *testing.T) {
	origin := serveTLS(t, sayOK)
	for _, scheme := range []string{"http", "https"} {
		seen := make(chan string, 1)
		r := newRig(t, serve(t, func(p peer) {
			if scheme == "https" {
				secured := tls.Server(p.Conn, origin.TLS)
				p = peer{secured, bufio.NewReader(secured)}
			}
			seen <- p.answer(tunnelOpen)
			splice(p, origin.Listener.Addr())
		}), Config{Proxy: must(ParseProxy(scheme + "://me:secret@example.com")), Roots: rootsOf(origin)})
		wantBody(t, r.Client, get("https://site.test/"), "ok")
		if got := <-seen; got != "CONNECT site.test:443 HTTP/1.1\r\nHost: site.test:443\r\n"+login+"\r\n" {
			t.Errorf("the %s proxy got %q", scheme, got)
		}
	}
}

func TestHTTPProxyTunnelsWebSockets(t *testing.T) {
	wantEchoSocket(t, proxied(t, "http", func(p peer) {
		if strings.HasPrefix(p.answer(tunnelOpen), "CONNECT example.com:80 ") {
			echoSocket(p)
		}
	}).Client)
}

func TestSOCKS5(t *testing.T) {
	origin := serveTLS(t, sayOK)
	r := proxied(t, "socks5", func(p peer) {
		for _, step := range []struct{ expect, say string }{
			{"\x05\x02\x00\x02", "\x05\x02"},
			{"\x01\x02me\x06secret", "\x01\x00"},
			{"\x05\x01\x00\x03\x0bexample.com\x01\xbb", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"},
		} {
			got := make([]byte, len(step.expect))
			if _, err := io.ReadFull(p.in, got); err != nil || string(got) != step.expect {
				t.Errorf("the proxy got %q, %v; want %q", got, err, step.expect)
				return
			}
			fmt.Fprint(p, step.say)
		}
		splice(p, origin.Listener.Addr())
	})
	wantBody(t, r.Client, get("https://example.com/"), "ok")
	if got := r.dialled.Load(); got != "proxy.test:3128" {
		t.Errorf("dialled %v", got)
	}
}

func TestProxyFailuresNameTheProxy(t *testing.T) {
	for _, c := range []struct{ url, reply, want string }{
		{"http://example.com/", "HTTP/1.1 407 Who\r\n\r\n", "user name and password"},
		{"https://example.com/", "HTTP/1.1 403 Forbidden\r\n\r\n", "403 Forbidden"},
		{"https://example.com/", "SSH-2.0-OpenSSH\r\n", "does not speak HTTP"},
	} {
		_, _, err := fetch(t, proxied(t, "http", func(p peer) { p.answer(c.reply) }).Client, get(c.url))
		if got := fmt.Sprint(err); !strings.Contains(got, c.want) || !strings.Contains(got, "proxy.test") ||
			strings.Contains(got, "secret") || IsHostDown(err) || IsWrongScheme(err) {
			t.Errorf("%q: got %v", c.reply, err)
		}
	}
}

func TestParseProxyRefuses(t *testing.T) {
	for _, s := range []string{"", "proxy.test:3128", "ftp://proxy.test", "http://", "http://me:secret@proxy.test:port"} {
		if _, err := ParseProxy(s); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", s, err)
		}
	}
}
