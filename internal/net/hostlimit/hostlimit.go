// Package hostlimit limits how many requests run at once against one host.
package hostlimit

import (
	"context"
	"sync"
	"time"
)

// A Limiter is a semaphore for each key, usually a host name. It keeps nothing for idle keys. The zero value is ready to use.
type Limiter struct {
	// Pause is how long a released slot stays closed before the next caller gets it. Set it before the first Acquire.
	Pause time.Duration

	mu   sync.Mutex
	keys map[string]*semaphore
}

type semaphore struct {
	slots chan struct{}
	users int // callers that hold a slot or wait for one
}

// Acquire waits for one of the key's slots, or returns the cause of ctx's end. Call release exactly once; it does not block.
// The limit must be at least 1. A new limit takes effect only after the key has been idle.
func (l *Limiter) Acquire(ctx context.Context, key string, limit int) (release func(), err error) {
	s := l.addUser(key, limit)
	select {
	case s.slots <- struct{}{}:
	case <-ctx.Done():
		l.removeUser(key, s)
		return nil, context.Cause(ctx)
	}
	free := func() {
		<-s.slots
		l.removeUser(key, s)
	}
	if l.Pause > 0 {
		return func() { time.AfterFunc(l.Pause, free) }, nil
	}
	return free, nil
}

func (l *Limiter) addUser(key string, limit int) *semaphore {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.keys == nil {
		l.keys = map[string]*semaphore{}
	}
	s := l.keys[key]
	if s == nil {
		s = &semaphore{slots: make(chan struct{}, limit)}
		l.keys[key] = s
	}
	s.users++
	return s
}

func (l *Limiter) removeUser(key string, s *semaphore) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.users--
	if s.users == 0 {
		delete(l.keys, key)
	}
}
