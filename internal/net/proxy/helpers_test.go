package proxy

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const grace = 20 * time.Second

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func await[T any](t *testing.T, what string, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(grace):
		t.Fatalf("timed out waiting for %s", what)
	}
	return value
}

func listen(t *testing.T, handler Handler) *Listener {
	l := must(Listen(must(NewIdentity()), handler))
	t.Cleanup(l.Close)
	return l
}

func text(body string) *Reply {
	return &Reply{Status: http.StatusOK, Reason: "OK", Body: io.NopCloser(strings.NewReader(body))}
}

// pinned trusts the proxy as Chrome does: by the hash of its key.
func pinned(l *Listener, protocol string) *tls.Config {
	return &tls.Config{NextProtos: []string{protocol}, InsecureSkipVerify: true, VerifyConnection: func(s tls.ConnectionState) error {
		hash := sha256.Sum256(s.PeerCertificates[0].RawSubjectPublicKeyInfo)
		if got := base64.StdEncoding.EncodeToString(hash[:]); got != l.identity.KeyHash {
			return fmt.Errorf("the key's hash is %s", got)
		}
		return nil
	}}
}

// A way is one of those by which Chrome asks the proxy.
type way struct {
	origin, protocol string
	major            int
}

func eachWay(t *testing.T, test func(*testing.T, way)) {
	for name, w := range map[string]way{
		"plain":  {"http://site.test", "http/1.1", 1},
		"TLS":    {"https://site.test:8443", "http/1.1", 1},
		"HTTP/2": {"https://site.test", "h2", 2},
	} {
		t.Run(name, func(t *testing.T) { test(t, w) })
	}
}

// client has small windows, so that flow control has work to do.
func (w way) client(t *testing.T, handler Handler) *http.Client {
	l := listen(t, handler)
	transport := &http.Transport{
		Proxy:           http.ProxyURL(&url.URL{Scheme: "http", Host: l.Address().String()}),
		TLSClientConfig: pinned(l, w.protocol), ForceAttemptHTTP2: w.major == 2,
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 40 << 10, MaxReceiveBufferPerConnection: 64 << 10},
	}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport, Timeout: grace}
}

func bodyOf(resp *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func dial(t *testing.T, l *Listener) net.Conn {
	conn := must(net.Dial("tcp", l.Address().String()))
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(grace))
	return conn
}

// say sends a message, and checks the bytes that come back.
func say(t *testing.T, conn net.Conn, message, want string) {
	t.Helper()
	must(io.WriteString(conn, message))
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func tunnel(t *testing.T, l *Listener, address string) net.Conn {
	conn := dial(t, l)
	say(t, conn, "CONNECT "+address+" HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n")
	return conn
}
