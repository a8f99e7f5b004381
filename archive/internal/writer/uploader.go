package writer

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
)

const uploadInterval = 10 * time.Second

// An Uploader moves files to the store in the order they were finished, so a revisit never gets there before its original.
type Uploader struct {
	appender  *appender
	committer *committer
	locator   *index.FileLocator
	log       *slog.Logger

	mu sync.Mutex
}

// Enqueue adds files that an earlier run has finished. It must be called before the first write.
func (u *Uploader) Enqueue(files []index.StoredFile) { u.appender.addFinished(files) }

// Pending names the files that are not in the store yet, in the order they will get there.
func (u *Uploader) Pending() (names []string) {
	finished, current := u.appender.localFiles()
	for _, f := range finished {
		names = append(names, f.Name)
	}
	if current != "" {
		names = append(names, current)
	}
	return names
}

// UploadAll finishes the current file, and uploads all files. Each local copy is deleted once uploaded has accepted it.
func (u *Uploader) UploadAll(ctx context.Context, uploaded func(index.StoredFile) error) error {
	if err := u.appender.finishFile(); err != nil {
		return err
	}
	return u.uploadFinished(ctx, uploaded)
}

func (u *Uploader) uploadFinished(ctx context.Context, uploaded func(index.StoredFile) error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	files, _ := u.appender.localFiles()
	if err := u.committer.commit(); err != nil {
		return err
	}
	for _, f := range files {
		if err := u.locator.Upload(ctx, f); err != nil {
			return fmt.Errorf("moving %s to the store: %w", f.Name, err)
		}
		if err := uploaded(f); err != nil {
			return err
		}
		_ = os.Remove(filepath.Join(u.locator.Dir, index.WARCDir, f.Name)) // or else the next Open uploads it again
		u.appender.dropOldestFinished()
	}
	return nil
}

// Start uploads finished files in the background. Calling stop uploads those that are left, and waits for that.
func (u *Uploader) Start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			u.uploadOrWarn(ctx)
			select {
			case <-time.After(uploadInterval):
			case <-ctx.Done():
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
		u.uploadOrWarn(context.Background())
	}
}

func (u *Uploader) uploadOrWarn(ctx context.Context) {
	err := u.uploadFinished(ctx, func(f index.StoredFile) error {
		u.appender.opts.OnFile(f.Name)
		return nil
	})
	if err != nil && ctx.Err() == nil {
		u.log.Warn("a finished file stays in the collection's directory for now", "error", err)
	}
}
