package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
)

const moveInterval = 10 * time.Second

// moveFinished moves the finished files to the store, in the order they were finished: a revisit
// never gets there before its original. A file is dropped here once moved has accepted it.
func (c *Collection) moveFinished(ctx context.Context, moved func(index.StoredFile) error) error {
	c.moving.Lock()
	defer c.moving.Unlock()
	c.mu.Lock()
	files := slices.Clone(c.finished)
	c.mu.Unlock()
	if err := c.commit(); err != nil {
		return err
	}
	s := c.index.Locator
	for _, f := range files {
		err := s.Upload(ctx, f)
		if err != nil {
			return fmt.Errorf("moving %s to the store: %w", f.Name, err)
		}
		if err := moved(f); err != nil {
			return err
		}
		_ = os.Remove(filepath.Join(c.dir, index.WARCDir, f.Name)) // or else the next Open moves it again
		c.mu.Lock()
		c.finished = c.finished[1:]
		c.mu.Unlock()
	}
	return nil
}

// keepMoving moves files to the store as they are finished, and all that are left when stop is called.
func (c *Collection) keepMoving() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	move := func(ctx context.Context) {
		if err := c.moveFinished(ctx, func(index.StoredFile) error { return nil }); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
			c.opts.Log.Warn("a finished file stays in the collection's directory for now", "error", err)
		}
	}
	go func() {
		defer close(stopped)
		for ctx.Err() == nil {
			move(ctx)
			select {
			case <-time.After(moveInterval):
			case <-ctx.Done():
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
		move(context.Background())
	}
}
