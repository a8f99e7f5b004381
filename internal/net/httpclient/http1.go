package httpclient

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
)

var (
	errStale      = errors.New("the server had closed the idle connection")
	errNoResponse = errors.New("the server closed the connection without a response")
)

type http1Conn struct {
	net.Conn
	in     *bufio.Reader
	peer   Peer
	reused bool
}

func newHTTP1Conn(conn net.Conn, peer Peer) *http1Conn {
	return &http1Conn{Conn: conn, in: bufio.NewReader(conn), peer: peer}
}

func (c *http1Conn) Read(p []byte) (int, error) { return c.in.Read(p) }

// fetch makes one exchange, after which the connection is either closed or given to keep.
func (c *http1Conn) fetch(ctx context.Context, r *Request, relay *url.URL, keep func(*http1Conn)) (*Response, error) {
	if err := c.peer.checkCredentials(r); err != nil {
		keep(c)
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = c.Close() })
	header := http1Header(r)
	sent := http1.Format(r.Method+" "+r.URL.Target+" HTTP/1.1", header)
	requestHead := sent
	if relay != nil {
		requestHead = http1.Format(r.Method+" "+r.URL.String()+" HTTP/1.1", withProxyLogin(header, relay))
	}
	head, err := c.roundTrip(requestHead, r.BodyReader())
	if err == nil && relay != nil && head.Status == http.StatusProxyAuthRequired {
		err = fmt.Errorf("upstream proxy %s wants a user name and password: put them in its URL", relay.Host)
	}
	if err == nil && r.URL.Scheme == "https" && isTruncated(head.Raw) {
		err = io.ErrUnexpectedEOF // Chrome accepts this only without TLS
	}
	if err != nil {
		stop()
		_ = c.Close()
		return nil, causeOf(ctx, err)
	}

	resp := &Response{Response: head, Sent: sent, Peer: c.peer}
	if head.Status == http.StatusSwitchingProtocols && r.Upgrades() {
		resp.Socket = c
		return resp, nil
	}
	resp.CopyBody = func(w io.Writer) error {
		framing := head.Framing(r.Method)
		err := framing.CopyRaw(w, c.in)
		reusable := framing != http1.UntilClose && head.KeepsAlive() && head.Status != http.StatusSwitchingProtocols
		if stop() && err == nil && reusable && c.in.Buffered() == 0 {
			c.reused = true
			keep(c)
			return nil
		}
		_ = c.Close()
		return causeOf(ctx, err)
	}
	return resp, nil
}

// roundTrip sends a request and reads the head of its final response.
func (c *http1Conn) roundTrip(requestHead []byte, body io.Reader) (*http1.Response, error) {
	_, writeErr := c.Write(requestHead)
	if writeErr == nil {
		_, writeErr = io.Copy(c.Conn, body) // a server may answer, and disconnect, before it has read all
	}
	if _, err := c.in.Peek(1); err != nil {
		switch {
		case c.reused:
			return nil, errStale
		case writeErr != nil:
			return nil, writeErr
		case err == io.EOF:
			return nil, errNoResponse
		}
		return nil, err
	}
	for {
		head, err := http1.ReadResponse(c.in)
		switch {
		case err == io.EOF:
			return nil, errNoResponse
		case err != nil:
			return nil, err
		case c.reused && (head.Status == http.StatusRequestTimeout || len(head.Raw) == 0):
			return nil, errStale // a timeout notice, or bytes left over from the last body
		case !head.Interim():
			return head, nil
		}
	}
}

// isTruncated reports whether a head lacks its blank line.
func isTruncated(head []byte) bool {
	return len(head) > 0 && bytes.Count(head[len(bytes.TrimRight(head, "\r\n")):], []byte("\n")) < 2
}

// http1Header spells r's fields as Chrome does over HTTP/1.
func http1Header(r *Request) http1.Header {
	header := http1.Header{{Name: "Host", Value: r.URL.Authority()}, {Name: "Connection", Value: "keep-alive"}}
	if r.Upgrades() {
		header[1].Value = "Upgrade"
	}
	if length, declared := r.contentLength(); declared {
		header = append(header, http1.Field{Name: "Content-Length", Value: strconv.FormatInt(length, 10)})
	}
	for _, f := range r.Header.Without("Host", "Connection", "Content-Length", "Priority") {
		if f.Name == strings.ToLower(f.Name) && !strings.HasPrefix(f.Name, "sec-ch-") {
			f.Name = http.CanonicalHeaderKey(f.Name) // it came over HTTP/2
		}
		header = append(header, f)
	}
	return slices.Clip(header)
}

func (r *Request) contentLength() (length int64, declared bool) {
	if r.Body != nil {
		return r.Body.Size(), true
	}
	return 0, r.Method == http.MethodPost || r.Method == http.MethodPut
}
