package qa

import (
	"context"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// hostGates keeps patches as polite as a crawl.
type hostGates struct {
	perHost int
	delay   time.Duration
	gates   sync.Map // by host: a channel of turns, each the time from which it may be taken
}

func (h *hostGates) inTurn(ctx context.Context, url string, fetch func(context.Context) error) error {
	u, err := weburl.Parse(url)
	if err != nil {
		return err
	}
	fresh := make(chan time.Time, h.perHost)
	for range h.perHost {
		fresh <- time.Time{}
	}
	gate, _ := h.gates.LoadOrStore(scope.HostOf(u), fresh)
	turns := gate.(chan time.Time)
	select {
	case from := <-turns:
		defer func() { turns <- time.Now().Add(h.delay) }()
		select {
		case <-time.After(time.Until(from)):
			return fetch(ctx)
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
