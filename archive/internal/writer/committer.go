package writer

import (
	"context"
	"sync"

	"github.com/copal-archive/copal/archive/internal/index"
)

// A committer adds appended records to the index. Callers that wait for one commit share the next.
type committer struct {
	appender *appender
	syncer   *syncer
	index    *index.Index

	mu sync.Mutex
}

// commit syncs first, so that the index is never ahead of the disk.
func (c *committer) commit() error {
	goal := c.appender.state().written

	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.appender.state()
	indexed := now.written - int64(len(now.pending))
	if indexed >= goal || now.failure != nil {
		return now.failure
	}
	if err := c.syncer.sync(); err != nil {
		return err
	}
	if err := c.index.Add(context.Background(), now.pending, nil); err != nil {
		return err
	}
	c.appender.dequeue(now.pending)
	return nil
}
