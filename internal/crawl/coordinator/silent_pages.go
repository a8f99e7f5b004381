package coordinator

import (
	"context"
	"sync/atomic"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

const maxSilentPages = 512

// silentPages counts this machine's pages whose hosts have not answered for some seconds.
// Such a page costs only a connection, so its slot goes to another.
type silentPages struct {
	most    int
	waiting atomic.Int64
	added   chan struct{}
}

func newSilentPages(cfg Config) *silentPages {
	s := &silentPages{added: make(chan struct{}, 1)}
	if !cfg.Single && cfg.Concurrency > 0 {
		s.most = min(httpclient.MaxConnections()/2, maxSilentPages)
	}
	return s
}

// count is how many slots they have given up.
func (s *silentPages) count() int { return min(int(s.waiting.Load()), s.most) }

func (s *silentPages) watch(capturePage Capture) Capture {
	return func(ctx context.Context, r capture.Request) (*capture.Result, error) {
		r.OnSilence = s.add
		return capturePage(ctx, r)
	}
}

func (s *silentPages) add() (remove func()) {
	s.waiting.Add(1)
	select {
	case s.added <- struct{}{}:
	default:
	}
	return func() { s.waiting.Add(-1) }
}
