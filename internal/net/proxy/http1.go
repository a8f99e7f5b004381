package proxy

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// networkError is a head that Chrome refuses, and so reports as a network error. Closing the
// connection would look like a stale one, and Chrome would send the request, even a POST, again.
const networkError = "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nContent-Length: 1\r\n\r\n"

// bufferedConn is a connection whose first bytes have been looked at.
type bufferedConn struct {
	net.Conn
	in *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

// serveHTTP1 answers requests until one fails. Their targets are relative to
// origin inside a tunnel, and absolute outside one, where origin is "".
func (l *Listener) serveHTTP1(ctx context.Context, raw net.Conn, origin string) {
	conn := bufferedConn{raw, bufio.NewReader(raw)}
	for {
		head, err := http1.ReadRequest(conn.in)
		if err != nil {
			return
		}
		if head.Method == http.MethodConnect && origin == "" {
			l.serveTunnel(ctx, conn, head.Target)
			return
		}
		body, err := io.ReadAll(io.LimitReader(head.Framing().Body(conn.in), maxRequestBody+1))
		if err != nil {
			return
		}
		request, err := newRequest(head.Method, origin+head.Target, head.Header, body)
		if err != nil {
			_, _ = io.WriteString(conn, networkError)
			return
		}
		if !l.exchange(ctx, conn, request) {
			return
		}
	}
}

// exchange answers one request, and reports whether conn is good for another.
// The handler's context ends if Chrome disconnects.
func (l *Listener) exchange(ctx context.Context, conn bufferedConn, request *httpclient.Request) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var watching sync.WaitGroup
	defer watching.Wait()    // for the next request or the end of conn
	if !request.Upgrades() { // a WebSocket handler reads the connection itself
		watching.Go(func() {
			if _, err := conn.in.Peek(1); err != nil {
				cancel()
			}
		})
	}
	switch reply, err := l.handler(ctx, request); {
	case err != nil:
		_, _ = io.WriteString(conn, networkError)
	case reply.Hijack != nil:
		_, _ = conn.Write(reply.head(reply.Header.With("Connection", "Upgrade").With("Upgrade", "websocket")))
		reply.Hijack(conn) // it will see any error of the write
	case writeReply(conn, reply, request.Method) == nil:
		return true
	}
	_ = conn.Close()
	return false
}

// serveTunnel serves what follows a CONNECT: TLS or, for a ws: URL, plain text.
func (l *Listener) serveTunnel(ctx context.Context, conn bufferedConn, address string) {
	const handshakeRecord = 0x16
	if _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	first, err := conn.in.Peek(1)
	if err != nil {
		return
	}
	if first[0] != handshakeRecord {
		l.serveHTTP1(ctx, conn, "http://"+address)
		return
	}
	secured := tls.Server(conn, l.identity.tls)
	if secured.Handshake() != nil { // not ended by ctx: it may be for a last beacon
		return
	}
	if secured.ConnectionState().NegotiatedProtocol == "h2" {
		serveHTTP2(ctx, secured, l.handler)
	} else {
		l.serveHTTP1(ctx, secured, "https://"+address)
	}
}

func newRequest(method, url string, header http1.Header, body []byte) (*httpclient.Request, error) {
	u, err := weburl.Parse(url)
	if err != nil {
		return nil, err
	}
	if len(body) > maxRequestBody {
		return nil, errRequestTooLarge
	}
	r := &httpclient.Request{Method: method, URL: u, Header: header.EndToEnd().Without("Host", "Content-Length")}
	if header.HasToken("Upgrade", "websocket") {
		r.Header = r.Header.With("Upgrade", "websocket")
	}
	if len(body) > 0 {
		r.Body = io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body)))
	}
	return r, nil
}

func (r *Reply) head(h http1.Header) []byte {
	return http1.Format(fmt.Sprintf("HTTP/1.1 %d %s", r.Status, r.Reason), h)
}

func writeReply(conn io.Writer, reply *Reply, method string) error {
	defer reply.Body.Close()
	out := bufio.NewWriter(conn)
	var body io.Writer = out
	header := reply.Header
	chunked := (&http1.Response{Status: reply.Status, Header: header}).Framing(method) == http1.UntilClose
	if chunked {
		header, body = header.With("Transfer-Encoding", "chunked"), httputil.NewChunkedWriter(out)
	}
	body = flushingWriter{body, out}
	if _, err := (flushingWriter{out, out}).Write(reply.head(header)); err != nil {
		return err
	}
	if _, err := io.Copy(body, reply.Body); err != nil || !chunked {
		return err
	}
	_, err := io.WriteString(conn, "0\r\n\r\n")
	return err
}

// A flushingWriter passes each write on at once, as a stream of events needs.
type flushingWriter struct {
	io.Writer
	buffer *bufio.Writer
}

func (w flushingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		return n, err
	}
	return n, w.buffer.Flush()
}
