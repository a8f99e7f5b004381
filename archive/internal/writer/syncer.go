package writer

import (
	"sync"
	"time"
)

// After a sync of at least busyRows, the next one starts no sooner than syncSpacing, so that it serves many pages.
const (
	syncSpacing = 8 * time.Millisecond
	busyRows    = 12
)

// A syncer puts appended records on disk. Callers that wait for one sync share the next.
type syncer struct {
	appender *appender
	spaced   bool // syncSpacing applies

	mu       sync.Mutex
	synced   int64 // how many rows are on disk
	syncedAt time.Time
	busy     bool
}

func (s *syncer) sync() error {
	goal := s.appender.state().written

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spaced && s.busy && goal > s.synced {
		<-time.After(syncSpacing - time.Since(s.syncedAt))
	}
	now := s.appender.state()
	if s.synced >= goal || now.failure != nil || now.current == nil { // a file is synced when it is finished
		return now.failure
	}
	s.syncedAt = time.Now()
	s.busy = now.written-s.synced >= busyRows
	if err := now.current.sync(); err != nil {
		return s.appender.fail(err)
	}
	s.synced = now.written
	return nil
}
