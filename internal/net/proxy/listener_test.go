package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

func TestExchange(t *testing.T) {
	long := strings.Repeat("~", 3*maxFrame)
	eachWay(t, func(t *testing.T, w way) {
		client := w.client(t, func(_ context.Context, r *httpclient.Request) (*Reply, error) {
			reply := text(fmt.Sprintln(r.Method, r.URL, r.Header.Values("Cookie"), string(must(io.ReadAll(r.BodyReader())))))
			reply.Status, reply.Header = http.StatusTeapot, http1.Header{{Name: "X-Long", Value: long}}
			return reply, nil
		})
		request := must(http.NewRequest(http.MethodPut, w.origin+"//a?b", iotest.HalfReader(strings.NewReader("of no declared length"))))
		request.Header.Set("Cookie", "a=1; b=2")
		resp, err := client.Do(request)
		if body, err := bodyOf(resp, err); body != "PUT "+w.origin+"//a?b [a=1; b=2] of no declared length\n" {
			t.Fatalf("got %q, %v", body, err)
		}
		if resp.StatusCode != http.StatusTeapot || resp.ProtoMajor != w.major || resp.Header.Get("X-Long") != long {
			t.Errorf("got %s %s, and a field of %d bytes", resp.Proto, resp.Status, len(resp.Header.Get("X-Long")))
		}
	})
}

func TestLargeBodiesAtOnce(t *testing.T) {
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	eachWay(t, func(t *testing.T, w way) {
		client := w.client(t, func(_ context.Context, r *httpclient.Request) (*Reply, error) {
			return &Reply{Status: http.StatusOK, Body: io.NopCloser(r.BodyReader())}, nil
		})
		must(bodyOf(client.Get(w.origin))) // so that HTTP/2 shares one connection
		var posting sync.WaitGroup
		for i := range 4 {
			posting.Go(func() {
				sent := string(noise[i:])
				if got, err := bodyOf(client.Post(w.origin, "", strings.NewReader(sent))); got != sent || err != nil {
					t.Errorf("got %d bytes of %d, %v", len(got), len(sent), err)
				}
			})
		}
		posting.Wait()
	})
}

func TestFailuresAreNetworkErrorsAndAreNotRepeated(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		var calls atomic.Int32
		client := w.client(t, func(_ context.Context, r *httpclient.Request) (*Reply, error) {
			calls.Add(1)
			reply := text("ok")
			switch r.URL.Target {
			case "/unreachable":
				return nil, errors.New("unreachable")
			case "/cut":
				reply.Body = io.NopCloser(io.MultiReader(reply.Body, iotest.ErrReader(io.ErrUnexpectedEOF)))
			}
			return reply, nil
		})
		for i, path := range []string{"/", "/unreachable", "/", "/cut", "/"} {
			if body, err := bodyOf(client.Get(w.origin + path)); (err == nil) != (path == "/") || int(calls.Load()) != i+1 {
				t.Fatalf("%s: got %q, %v, after %d calls", path, body, err, calls.Load())
			}
		}
	})
}

// An endless body yields "data" at once, and then either floods or waits for its context.
type endless struct {
	wait   func() error
	begun  bool
	closed chan struct{}
}

func (e *endless) Read(p []byte) (int, error) {
	if e.begun {
		return len(p), e.wait()
	}
	e.begun = true
	return copy(p, "data"), nil
}

func (e *endless) Close() error { close(e.closed); return nil }

func TestCancelEndsAStream(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		closed := map[string]chan struct{}{"/quiet": make(chan struct{}), "/flood": make(chan struct{})}
		client := w.client(t, func(ctx context.Context, r *httpclient.Request) (*Reply, error) {
			return &Reply{Status: http.StatusOK, Body: &endless{closed: closed[r.URL.Target], wait: func() error {
				if r.URL.Target == "/flood" {
					return nil
				}
				<-ctx.Done()
				return ctx.Err()
			}}}, nil
		})
		for _, path := range []string{"/flood", "/quiet"} {
			resp := must(client.Get(w.origin + path))
			if got, err := io.ReadAll(io.LimitReader(resp.Body, 4)); string(got) != "data" {
				t.Errorf("%s: got %q, %v", path, got, err)
			}
			_ = resp.Body.Close()
			await(t, "the end of "+path, closed[path])
		}
	})
}

func TestCloseEndsHandlersAndWaitsForThem(t *testing.T) {
	var ended atomic.Bool
	begun := make(chan struct{})
	l := listen(t, func(ctx context.Context, _ *httpclient.Request) (*Reply, error) {
		close(begun)
		<-ctx.Done()
		ended.Store(true)
		return nil, ctx.Err()
	})
	tunnel(t, l, "idle.test:443")
	say(t, dial(t, l), "GET http://site.test/ HTTP/1.1\r\n\r\n", "")
	await(t, "the request", begun)
	l.Close()
	if !ended.Load() {
		t.Error("the handler is still running")
	}
}

func TestCloseReadsLastBeacons(t *testing.T) {
	var heard atomic.Int32
	l := listen(t, func(context.Context, *httpclient.Request) (*Reply, error) { heard.Add(1); return text(""), nil })
	l.grace = grace // however slow the machine
	const beacons = 30
	for range beacons {
		conn := dial(t, l)
		say(t, conn, "POST http://site.test/ HTTP/1.1\r\nContent-Length: 3\r\n\r\nbye", "")
		_ = conn.Close()
	}
	l.Close()
	if heard.Load() != beacons {
		t.Errorf("heard %d of %d", heard.Load(), beacons)
	}
}
