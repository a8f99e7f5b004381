package httpclient

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
)

type http2Conn struct {
	*http.ClientConn
	peer Peer
}

// newHTTP2Conn speaks HTTP/2 over a connection that is secured already, with a stream reserved.
func newHTTP2Conn(ctx context.Context, conn net.Conn, peer Peer, u *weburl.URL) (*http2Conn, error) {
	transport := &http.Transport{
		DialTLSContext:         func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		Protocols:              new(http.Protocols),
		DisableCompression:     true,
		MaxResponseHeaderBytes: 256 << 10,
		HTTP2: &http.HTTP2Config{ // Chrome's sizes
			MaxDecoderHeaderTableSize:     64 << 10,
			MaxReceiveBufferPerStream:     6 << 20,
			MaxReceiveBufferPerConnection: 15 << 20,
			SendPingTimeout:               idleTimeout,
		},
	}
	transport.Protocols.SetUnencryptedHTTP2(true) // net/http cannot tell that utls encrypts
	client, err := transport.NewClientConn(ctx, "https", u.Address())
	if err == nil {
		err = client.Reserve()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return &http2Conn{client, peer}, nil
}

// fetch makes one exchange, and renders it as HTTP/1.1 text, which is how WARC files hold HTTP/2.
func (c *http2Conn) fetch(ctx context.Context, r *Request) (*Response, error) {
	req := (&http.Request{Method: r.Method, URL: verbatimURL(r.URL), Header: http.Header{}}).WithContext(ctx)
	if r.Body != nil && r.Body.Size() > 0 { // net/http takes a length of 0 for unknown
		req.Body, req.ContentLength = io.NopCloser(r.BodyReader()), r.Body.Size()
	}
	for _, f := range r.Header.Without("Host", "Content-Length") {
		req.Header.Add(f.Name, f.Value)
	}
	if req.UserAgent() == "" {
		req.Header.Set("User-Agent", "") // or net/http sends its own
	}
	resp, err := c.RoundTrip(req)
	if err != nil {
		return nil, causeOf(ctx, err)
	}
	var header http1.Header
	for _, name := range slices.Sorted(maps.Keys(resp.Header)) {
		for _, value := range resp.Header[name] {
			header = append(header, http1.Field{Name: strings.ToLower(name), Value: value})
		}
	}
	head := http1.NewResponse(resp.StatusCode, header.Without("Transfer-Encoding"))
	sent := http1Header(r).Without("Connection")
	if priority := r.Header.Get("Priority"); priority != "" {
		sent = sent.With("Priority", priority)
	}
	return &Response{
		Response: head,
		Sent:     http1.Format(r.Method+" "+r.URL.Target+" HTTP/1.1", sent),
		Peer:     c.peer,
		CopyBody: func(w io.Writer) error {
			defer resp.Body.Close()
			if head.Framing(r.Method) == 0 {
				return nil // net/http would miss the body of a 304 that has a Content-Length
			}
			_, err := io.Copy(w, resp.Body)
			return causeOf(ctx, err)
		},
	}, nil
}

// verbatimURL keeps net/url from escaping the path anew.
func verbatimURL(u *weburl.URL) *url.URL {
	opaque := u.Target
	if strings.HasPrefix(opaque, "//") { // it would pass for a host
		opaque = "//" + u.Authority() + opaque
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Authority(), Opaque: opaque}
}
