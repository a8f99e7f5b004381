package recorder

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/proxy"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// An UnrecordedProxy lets requests through as a Recording does, and keeps nothing.
// It is for logging in, and for asking whether a login holds.
type UnrecordedProxy struct {
	*Recorder

	mu       sync.Mutex
	waiting  map[*httpclient.Request]time.Time // until when
	activity int
	changed  chan struct{}
	refusal  error
}

// UnrecordedProxy opens one.
func (r *Recorder) UnrecordedProxy() *UnrecordedProxy {
	return &UnrecordedProxy{Recorder: r, waiting: map[*httpclient.Request]time.Time{}, changed: make(chan struct{})}
}

// Get asks for a page as an anonymous visitor or, with these header fields, as whoever they name.
func (p *UnrecordedProxy) Get(ctx context.Context, u *weburl.URL, credentials http1.Header) (*proxy.Reply, error) {
	header := append(p.anonymous.build(u, Document, nil, ""), credentials...)
	header = p.anonymous.applyTo(header, u, false)
	return p.send(ctx, &httpclient.Request{Method: http.MethodGet, URL: u, Header: header, Secret: len(credentials) > 0})
}

// Credentials returns the header fields that name the visitor in a request for u.
func (rec *Recording) Credentials(u *weburl.URL) http1.Header {
	r := &httpclient.Request{URL: u}
	if cookie := rec.page.Cookies.Header(u); cookie != "" {
		r.Header = r.Header.With("Cookie", cookie)
	}
	r.Header = rec.options.ClientHeaders.applyTo(r.Header, u, u.Origin() == rec.page.Trusted)
	rec.addCredentials(r)
	return slices.DeleteFunc(r.Header, func(f http1.Field) bool { return !isCredential(f) })
}

// Serve is a proxy's handler.
func (p *UnrecordedProxy) Serve(ctx context.Context, r *httpclient.Request) (*proxy.Reply, error) {
	r.Header, r.Secret = p.options.ClientHeaders.applyTo(r.Header, r.URL, false), true
	return p.send(ctx, r)
}

func (p *UnrecordedProxy) send(ctx context.Context, r *httpclient.Request) (*proxy.Reply, error) {
	r.Secret = r.Secret && !p.options.Credentials.Insecure
	p.update(func() { p.waiting[r] = time.Now().Add(p.options.ResponseTimeout) })
	resp, err := p.client.Fetch(ctx, r)
	p.update(func() {
		delete(p.waiting, r)
		if kindOf(r) == Document && (errors.Is(err, httpclient.ErrUntrusted) || errors.As(err, new(*httpclient.RefusedError))) {
			p.refusal = err
		}
	})
	if err != nil {
		return nil, err
	}
	header := resp.Header.EndToEnd().Without("Content-Length", "Content-Encoding", "Alt-Svc")
	reply := &proxy.Reply{Status: resp.Status, Reason: resp.Reason, Header: header}
	if resp.Socket != nil {
		reply.Hijack = func(chrome io.ReadWriteCloser) { splice(chrome, resp.Socket) }
		return reply, nil
	}
	framed, sink := io.Pipe()
	go func() { sink.CloseWithError(resp.CopyBody(sink)) }() // closing the body ends it
	reply.Body = readCloser{http1.Decode(resp.Framing(r.Method).Body(bufio.NewReader(framed)), resp.Header), framed}
	return reply, nil
}

func splice(a, b io.ReadWriteCloser) {
	var both sync.WaitGroup
	for _, ends := range [][2]io.ReadWriteCloser{{a, b}, {b, a}} {
		both.Go(func() {
			_, _ = io.Copy(ends[0], ends[1])
			_, _ = a.Close(), b.Close()
		})
	}
	both.Wait()
}

func (p *UnrecordedProxy) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.activity++
	close(p.changed)
	p.changed = make(chan struct{})
}

// Traffic implements browser.Traffic.
func (p *UnrecordedProxy) Traffic() (busyUntil time.Time, activity int, changed <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, until := range p.waiting {
		if until.After(busyUntil) {
			busyUntil = until
		}
	}
	return busyUntil, p.activity, p.changed
}

// Refusal returns why Copal itself has kept a page from loading, if it has.
func (p *UnrecordedProxy) Refusal() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refusal
}
