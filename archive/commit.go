package archive

import (
	"context"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
)

const (
	maxBacklog = 5000 // rows that are not in the index, at which writers wait
	// While syncs come thick and fast, they are kept this far apart, so that each serves many pages.
	syncSpacing = 8 * time.Millisecond
	crowd       = 12 // rows
	indexLag    = 250 * time.Millisecond
)

// syncAndIndex returns once all that has been written is on disk and, unless it may lag, in the index.
func (c *Collection) syncAndIndex() error {
	if !c.opts.LazyIndex {
		return c.commit()
	}
	if c.commitDue.CompareAndSwap(false, true) {
		time.AfterFunc(indexLag, func() {
			c.commitDue.Store(false)
			_ = c.unlessClosed(c.commit) // a failure that lasts stops the writers, at maxBacklog
		})
	}
	return c.sync()
}

// sync puts all that has been written on disk. Callers that wait for one sync share the next.
func (c *Collection) sync() error {
	c.mu.Lock()
	goal := c.written
	c.mu.Unlock()

	c.syncMu.Lock()
	defer c.syncMu.Unlock()
	if c.opts.LazyIndex && goal > c.synced && c.crowded {
		<-time.After(syncSpacing - time.Since(c.syncedAt))
	}
	c.mu.Lock()
	written, file, failure := c.written, c.current, c.failure
	c.mu.Unlock()
	if c.synced >= goal || failure != nil || file == nil { // a file is synced when it is finished
		return failure
	}
	c.syncedAt, c.crowded = time.Now(), written-c.synced >= crowd
	if err := file.sync(); err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fail(err)
		return c.failure
	}
	c.synced = written
	return nil
}

// commit syncs all that has been written, and then indexes it, so that the index is
// never ahead of the disk. Callers that wait for one commit share the next.
func (c *Collection) commit() error {
	c.mu.Lock()
	goal := c.written
	c.mu.Unlock()

	c.commitMu.Lock()
	defer c.commitMu.Unlock()
	c.mu.Lock()
	rows, failure := c.pending, c.failure
	done := c.written-int64(len(rows)) >= goal
	c.mu.Unlock()
	if done || failure != nil {
		return failure
	}
	if err := c.sync(); err != nil {
		return err
	}
	if err := c.index.Add(context.Background(), rows, nil); err != nil {
		return err
	}
	c.dequeue(rows)
	return nil
}

func (c *Collection) dequeue(rows []index.Row) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.originalsMu.Lock()
	defer c.originalsMu.Unlock()
	for _, r := range rows {
		if key := r.DedupKey(); r.Has(index.IsOriginal) && c.originals[key].ID == r.ID {
			delete(c.originals, key)
		}
	}
	c.pending = slices.Clone(c.pending[len(rows):])
}
