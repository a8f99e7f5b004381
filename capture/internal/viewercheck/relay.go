package viewercheck

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/proxy"
)

// A Relay passes a tab's requests to the viewer's server, and to no other. It is the tab's browser.Traffic.
type Relay struct {
	origin    string
	transport http.Transport

	mu        sync.Mutex
	busyUntil time.Time
	activity  int
	changed   chan struct{}
}

// NewRelay returns a relay to this origin, which the caller must Close.
func NewRelay(origin string) *Relay {
	return &Relay{origin: origin, transport: http.Transport{DisableCompression: true}, changed: make(chan struct{})}
}

func (r *Relay) Close() { r.transport.CloseIdleConnections() }

// Serve is the tab's proxy handler.
func (r *Relay) Serve(ctx context.Context, asked *httpclient.Request) (*proxy.Reply, error) {
	if asked.URL.Origin() != r.origin {
		return nil, errors.New("it is not the viewer's")
	}
	r.noteActivity()
	defer r.noteActivity()
	request, err := http.NewRequestWithContext(ctx, asked.Method, asked.URL.String(), asked.BodyReader())
	if err != nil {
		return nil, err
	}
	for _, field := range asked.Header {
		request.Header.Add(field.Name, field.Value)
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	reply := &proxy.Reply{Status: response.StatusCode, Body: response.Body}
	for name, values := range response.Header {
		for _, value := range values {
			reply.Header = append(reply.Header, http1.Field{Name: name, Value: value})
		}
	}
	return reply, nil
}

func (r *Relay) noteActivity() {
	const rewriting = 200 * time.Millisecond // in the service worker, where nothing else sees it
	r.mu.Lock()
	defer r.mu.Unlock()
	r.busyUntil = time.Now().Add(rewriting)
	r.activity++
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *Relay) Traffic() (busyUntil time.Time, activity int, changed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.busyUntil, r.activity, r.changed
}
