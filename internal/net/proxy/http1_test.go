package proxy

import (
	"context"
	"io"
	"slices"
	"testing"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

func TestHTTP1KeepsOrderAndOddURLs(t *testing.T) {
	seen := make(chan *httpclient.Request, 1)
	l := listen(t, func(_ context.Context, r *httpclient.Request) (*Reply, error) { seen <- r; return text("ok"), nil })
	say(t, dial(t, l), "GET http://site.test/100%.png HTTP/1.1\r\nHost: site.test\r\nProxy-Connection: keep-alive\r\nz: 1\r\nA: 2\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n")
	want := http1.Header{{Name: "z", Value: "1"}, {Name: "A", Value: "2"}}
	if r := <-seen; r.URL.String() != "http://site.test/100%.png" || !slices.Equal(r.Header, want) {
		t.Errorf("got %s with %q", r.URL, r.Header)
	}
}

func TestHTTP1FramingOnOneConnection(t *testing.T) {
	sized := text("ok")
	sized.Header = http1.Header{{Name: "Content-Length", Value: "2"}}
	unchanged := text("")
	unchanged.Status = 304
	replies := map[string]*Reply{"/sized": sized, "/head": text(""), "/304": unchanged}
	conn := dial(t, listen(t, func(_ context.Context, r *httpclient.Request) (*Reply, error) { return replies[r.URL.Target], nil }))
	say(t, conn, "HEAD http://site.test/head HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n")
	say(t, conn, "GET http://site.test/304 HTTP/1.1\r\n\r\n", "HTTP/1.1 304 OK\r\n\r\n")
	say(t, conn, "GET http://site.test/sized HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
	say(t, conn, "GET /no-host HTTP/1.1\r\n\r\n", networkError)
}

func TestWebSocketInAPlainTunnel(t *testing.T) {
	l := listen(t, func(_ context.Context, r *httpclient.Request) (*Reply, error) {
		if !r.Upgrades() || r.URL.String() != "http://site.test:81/chat" {
			t.Errorf("got %s with %q", r.URL, r.Header)
		}
		return &Reply{Status: 101, Reason: "Go", Hijack: func(chrome io.ReadWriteCloser) { _, _ = io.Copy(chrome, chrome) }}, nil
	})
	conn := tunnel(t, l, "site.test:81")
	say(t, conn, "GET /chat HTTP/1.1\r\nUpgrade: WebSocket\r\n\r\nearly",
		"HTTP/1.1 101 Go\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nearly")
	say(t, conn, "late", "late")
}
