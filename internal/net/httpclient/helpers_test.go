package httpclient

import (
	"bufio"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	publicIP    = "203.0.113.7" // passes the guard, and is never really dialled
	okReply     = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
	testTimeout = 20 * time.Second
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a Client for which every name is public, and every dial ends at one server of the test's.
type rig struct {
	*Client
	dials   atomic.Int32
	dialled atomic.Value // the last address asked for
}

func newRig(t *testing.T, server net.Addr, cfg Config) *rig {
	r := new(rig)
	cfg.Resolve = func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(publicIP)}, nil
	}
	cfg.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		r.dials.Add(1)
		r.dialled.Store(address)
		return new(net.Dialer).DialContext(ctx, network, server.String())
	}
	r.Client = New(cfg)
	t.Cleanup(r.Close)
	return r
}

func (r *rig) wantDials(t *testing.T, want int32) {
	t.Helper()
	if got := r.dials.Load(); got != want {
		t.Errorf("dialled %d times, want %d", got, want)
	}
}

func get(url string, header ...http1.Field) *Request {
	return &Request{Method: http.MethodGet, URL: must(weburl.Parse(url)), Header: header}
}

func post(url, body string) *Request {
	r := get(url)
	r.Method, r.Body = http.MethodPost, io.NewSectionReader(strings.NewReader(body), 0, int64(len(body)))
	return r
}

func fetch(t *testing.T, c *Client, r *Request) (*Response, string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	resp, err := c.Fetch(ctx, r)
	if err != nil {
		return nil, "", err
	}
	var body strings.Builder
	err = resp.CopyBody(&body)
	return resp, body.String(), err
}

func wantBody(t *testing.T, c *Client, r *Request, want string) *Response {
	t.Helper()
	resp, body, err := fetch(t, c, r)
	if err != nil || body != want {
		t.Fatalf("%s %s: got %q, %v; want %q", r.Method, r.URL, body, err, want)
	}
	return resp
}

// A peer is the server's end of a connection.
type peer struct {
	net.Conn
	in *bufio.Reader
}

// answer reads a request and sends reply. It returns the request, or "" if none came.
func (p peer) answer(reply string) string {
	head, err := http1.ReadRequest(p.in)
	if err != nil {
		return ""
	}
	body, _ := io.ReadAll(head.Framing().Body(p.in))
	_, _ = io.WriteString(p, reply)
	return string(head.Raw) + string(body)
}

// serve runs script on each connection, and then hangs up.
func serve(t *testing.T, script func(peer)) net.Addr {
	listener := must(net.Listen("tcp4", "127.0.0.1:0"))
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(t.Context(), func() { _ = conn.Close() })()
				script(peer{conn, bufio.NewReader(conn)})
			})
		}
	})
	t.Cleanup(func() { _ = listener.Close(); running.Wait() })
	return listener.Addr()
}

// serveTLS starts a server for example.com, with HTTP/2 unless adjust says otherwise.
func serveTLS(t *testing.T, handler http.HandlerFunc, adjust ...func(*httptest.Server)) *httptest.Server {
	s := httptest.NewUnstartedServer(handler)
	s.EnableHTTP2, s.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	for _, change := range adjust {
		change(s)
	}
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

func onlyHTTP1(s *httptest.Server) { s.EnableHTTP2 = false }

func sayOK(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") }

func rootsOf(s *httptest.Server) *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AddCert(s.Certificate())
	return roots
}

func tlsRig(t *testing.T, s *httptest.Server) *rig {
	return newRig(t, s.Listener.Addr(), Config{Roots: rootsOf(s)})
}
