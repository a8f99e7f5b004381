package writer

import (
	"errors"
	"sync"
)

// ErrClosed is returned for a write after Close.
var ErrClosed = errors.New("the collection is closed")

// A Gate lets any number of writes run until it is closed. Its zero value is open.
type Gate struct {
	mu     sync.RWMutex // shared by each write
	closed bool
}

// Do calls write, unless the gate is closed.
func (g *Gate) Do(write func() error) error {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.closed {
		return ErrClosed
	}
	return write()
}

// Close waits for running writes, and then calls cleanUp. Later calls wait for the first, and do nothing.
func (g *Gate) Close(cleanUp func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil
	}
	g.closed = true
	return cleanUp()
}
