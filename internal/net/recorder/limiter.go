package recorder

import (
	"context"
	"sync"
)

// A limiter is a semaphore for each key. It keeps nothing for keys not in use.
type limiter struct {
	mu    sync.Mutex
	gates map[string]*gate
}

type gate struct {
	slots chan struct{}
	users int
}

func (l *limiter) acquire(ctx context.Context, key string, limit int) (release func(), err error) {
	l.mu.Lock()
	g := l.gates[key]
	if g == nil {
		if l.gates == nil {
			l.gates = map[string]*gate{}
		}
		g = &gate{slots: make(chan struct{}, limit)}
		l.gates[key] = g
	}
	g.users++
	l.mu.Unlock()

	leave := func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if g.users--; g.users == 0 {
			delete(l.gates, key)
		}
	}
	select {
	case g.slots <- struct{}{}:
		return func() { <-g.slots; leave() }, nil
	case <-ctx.Done():
		leave()
		return nil, context.Cause(ctx)
	}
}
