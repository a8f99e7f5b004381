package httpclient

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/net/http1"
)

var upgrade = http1.Field{Name: "Upgrade", Value: "websocket"}

func TestSloppyResponsesAreKeptByteForByte(t *testing.T) {
	const ok, sized = "HTTP/1.1 200 OK\r\n", "Content-Length: 2\r\n\r\nhi"
	for name, sent := range map[string]string{
		"length twice":        ok + "Content-Length: 2, 2\r\n\r\nhi",
		"length is no number": ok + "Content-Length: two\r\n\r\nhi",
		"line with no colon":  ok + "nonsense\r\n" + sized,
		"odd bytes":           ok + "X \xff\x01: a\r\nY: \x00\xe9\x7f\r\n" + sized,
		"leading CRLF":        "\r\n" + ok + sized,
		"lower case":          "http/1.1 200 OK\r\n" + sized,
		"no status code":      "HTTP/1.1\r\n" + sized,
		"identity":            ok + "Transfer-Encoding: identity\r\n" + sized,
		"chunked twice":       ok + "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n",
		"bare-LF chunks":      ok + "Transfer-Encoding: chunked\r\n\r\n1\nh\n1\ni\n0\n\n",
		"bare-LF head":        "HTTP/1.0 200 OK\nServer: NCSA\n\nhi",
		"extension, trailer":  ok + "Transfer-Encoding: Chunked\r\n\r\n02;a=b\r\nhi\r\n0\r\nSum: 1\r\n\r\n",
		"HTTP/0.9":            "hi",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, serve(t, func(p peer) { p.answer(sent) }), Config{})
			resp, raw, err := fetch(t, r.Client, get("http://example.com/"))
			if err != nil {
				t.Fatal(err)
			}
			if kept := string(resp.Raw) + raw; kept != sent || resp.Status != 200 {
				t.Errorf("kept %q with status %d", kept, resp.Status)
			}
			if body, err := io.ReadAll(resp.Framing("GET").Body(bufio.NewReader(strings.NewReader(raw)))); string(body) != "hi" || err != nil {
				t.Errorf("the body is %q, %v", body, err)
			}
		})
	}
}

func TestRequestIsSpeltAsChromes(t *testing.T) {
	seen := make(chan string, 1)
	r := newRig(t, serve(t, func(p peer) { seen <- p.answer("HTTP/1.1 100 Continue\r\n\r\n" + okReply) }), Config{})
	request := post("http://example.com:81/100%.png?a|b", "body")
	request.Header = http1.Header{
		{Name: "sec-ch-ua", Value: "1"}, {Name: "user-agent", Value: "2"}, {Name: "DNT", Value: "3"}, {Name: "priority", Value: "i"},
	}
	resp := wantBody(t, r.Client, request, "ok")
	const want = "POST /100%.png?a|b HTTP/1.1\r\nHost: example.com:81\r\nConnection: keep-alive\r\nContent-Length: 4\r\n" +
		"sec-ch-ua: 1\r\nUser-Agent: 2\r\nDNT: 3\r\n\r\n"
	if got := <-seen; got != want+"body" || string(resp.Sent) != want || resp.Peer.IP != publicIP {
		t.Errorf("sent %q, and noted %q from %s", got, resp.Sent, resp.Peer.IP)
	}
}

func TestConnectionReuse(t *testing.T) {
	always := func(reply string) func(peer) {
		return func(p peer) {
			for asked := true; asked; {
				asked = p.answer(reply) != ""
			}
		}
	}
	then := func(second string) func(peer) {
		return func(p peer) { p.answer(okReply); p.answer(second) }
	}
	for name, c := range map[string]struct {
		script func(peer)
		dials  int32
	}{
		"kept alive":           {always(okReply), 1},
		"HTTP/1.0, kept alive": {always("HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nok"), 1},
		"HTTP/1.0":             {always("HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok"), 3},
		"told to close":        {always("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok"), 3},
		"body over its length": {always(okReply + "and more"), 3},
		"closed while idle":    {func(p peer) { p.answer(okReply) }, 3},
		"closed on a request":  {then(""), 3},
		"farewell":             {then("HTTP/1.1 408 Timeout\r\n\r\n"), 3},
		"late excess":          {then("the rest of the last body"), 3},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, serve(t, c.script), Config{})
			for range 3 {
				wantBody(t, r.Client, post("http://example.com/", "body"), "ok")
			}
			r.wantDials(t, c.dials)
		})
	}
}

func TestBrokenResponsesAreExplained(t *testing.T) {
	for sent, want := range map[string]string{
		"":                                 "without a response",
		"HTTP/1.1 103 Early Hints\r\n\r\n": "without a response",
		strings.TrimSuffix(okReply, "k"):   "before the end",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n": "malformed chunk",
	} {
		r := newRig(t, serve(t, func(p peer) { p.answer(sent) }), Config{})
		if _, _, err := fetch(t, r.Client, get("http://example.com/")); err == nil || !strings.Contains(Explain(err), want) {
			t.Errorf("%q: got %v, want %q", sent, err, want)
		}
	}
}

func TestCancelEndsABodyAndFreesItsSlot(t *testing.T) {
	r := newRig(t, serve(t, func(p peer) { p.answer("HTTP/1.1 200 OK\r\n\r\n"); p.answer("") }), Config{})
	request, enough := get("http://example.com/"), errors.New("enough")
	request.ConnectionSlots = make(chan struct{}, 1)
	ctx, cancel := context.WithCancelCause(t.Context())
	resp := must(r.Fetch(ctx, request))
	go cancel(enough)
	if _, err := r.Fetch(ctx, request); !errors.Is(err, enough) {
		t.Errorf("waiting for a connection slot: got %v", err)
	}
	if err := resp.CopyBody(io.Discard); !errors.Is(err, enough) || len(request.ConnectionSlots) != 0 {
		t.Errorf("got %v, with %d slots taken", err, len(request.ConnectionSlots))
	}
	r.wantDials(t, 1)
}

func echoSocket(p peer) {
	p.answer("HTTP/1.1 101 Switching Protocols\r\n\r\nhello ")
	_, _ = io.CopyN(p, p.in, int64(len("again")))
}

func wantEchoSocket(t *testing.T, c *Client) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	resp, err := c.Fetch(ctx, get("http://example.com/", upgrade))
	if err != nil || resp.Socket == nil {
		t.Fatalf("got %+v, %v", resp, err)
	}
	defer resp.Socket.Close()
	must(io.WriteString(resp.Socket, "again"))
	if got, err := io.ReadAll(resp.Socket); string(got) != "hello again" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWebSocketKeepsBytesSentWithTheHead(t *testing.T) {
	wantEchoSocket(t, newRig(t, serve(t, echoSocket), Config{}).Client)
}
