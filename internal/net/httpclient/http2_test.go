package httpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/copal-archive/copal/internal/net/http1"
)

func TestHTTP2ExchangeReadsAsHTTP1(t *testing.T) {
	r := tlsRig(t, serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Date"], w.Header()["Content-Type"], w.Header()["Content-Length"] = nil, nil, nil
		w.Header()["Set-Cookie"] = []string{"b=1", "a=2"}
		w.Header().Set("Content-Encoding", "gzip") // and yet it must not be decoded
		fmt.Fprintf(w, "%s %s %d %q %v", r.Proto, r.RequestURI, r.ContentLength, must(io.ReadAll(r.Body)), r.Header)
	}))
	priority := http1.Field{Name: "priority", Value: "i"}
	wantBody(t, r.Client, post("https://example.com/", "hi"), `HTTP/2.0 / 2 "hi" map[Content-Length:[2]]`)
	wantBody(t, r.Client, post("https://example.com/", ""), `HTTP/2.0 / 0 "" map[Content-Length:[0]]`)
	resp := wantBody(t, r.Client, get("https://example.com//a[1]%2f?b|c", priority), `HTTP/2.0 //a[1]%2f?b|c 0 "" map[Priority:[i]]`)

	const want = "GET //a[1]%2f?b|c HTTP/1.1\r\nHost: example.com\r\nPriority: i\r\n\r\n" +
		"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\nset-cookie: b=1\r\nset-cookie: a=2\r\n\r\n"
	if got := string(resp.Sent) + string(resp.Raw); got != want || resp.Peer.Protocols[0] != "h2" {
		t.Errorf("got %q over %v", got, resp.Peer.Protocols)
	}
	r.wantDials(t, 1)
}

func TestHTTP2NotModifiedWithALength(t *testing.T) {
	r := tlsRig(t, serveTLS(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10")
		w.WriteHeader(http.StatusNotModified)
	}))
	wantBody(t, r.Client, get("https://example.com/"), "")
}

func TestHTTP2RequestsShareOneDial(t *testing.T) {
	large := strings.Repeat("x", 1<<20)
	r := tlsRig(t, serveTLS(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, large) }))
	var fetching sync.WaitGroup
	for range 20 {
		fetching.Go(func() {
			if _, body, err := fetch(t, r.Client, get("https://example.com/")); err != nil || body != large {
				t.Errorf("got %d bytes, %v", len(body), err)
			}
		})
	}
	fetching.Wait()
	r.wantDials(t, 1)
}

func TestDeadHTTP2ConnectionIsReplaced(t *testing.T) {
	s := serveTLS(t, sayOK)
	r := tlsRig(t, s)
	wantBody(t, r.Client, get("https://example.com/"), "ok")
	s.CloseClientConnections()
	wantBody(t, r.Client, get("https://example.com/"), "ok")
	r.wantDials(t, 2)
}

func TestOnlyAGetFallsBackToHTTP1(t *testing.T) {
	var posts atomic.Int32
	r := tlsRig(t, serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
		}
		if r.ProtoMajor == 2 {
			panic(http.ErrAbortHandler)
		}
		sayOK(w, r)
	}))
	wantBody(t, r.Client, get("https://example.com/"), "ok")
	if _, _, err := fetch(t, r.Client, post("https://example.com/", "once")); err == nil || posts.Load() != 1 {
		t.Errorf("posted %d times: %v", posts.Load(), err)
	}
}

func TestHTTP2CancelKeepsTheConnection(t *testing.T) {
	r := tlsRig(t, serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
		sayOK(w, r)
		if r.URL.Path == "/endless" {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}
	}))
	ctx, cancel := context.WithCancelCause(t.Context())
	resp, enough := must(r.Fetch(ctx, get("https://example.com/endless"))), errors.New("enough")
	cancel(enough)
	if err := resp.CopyBody(io.Discard); !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
	wantBody(t, r.Client, get("https://example.com/"), "ok")
	r.wantDials(t, 1)
}
