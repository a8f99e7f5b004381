package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile = "copal.lock"
	lockWait = 250 * time.Millisecond // outlasts a probe by hasWriter
)

// index__ErrLocked means that a collection already has a writer.
var index__ErrLocked = errors.New("another Copal is writing to it: wait for that one to end, or choose another directory")

func lockForWriting(ctx context.Context, dir string) (*flock.Flock, error) {
	wait, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666))
	switch _, err := lock.TryLockContext(wait, lockWait/10); {
	case err == nil:
		return lock, nil
	case ctx.Err() == nil && wait.Err() != nil:
		return nil, index__ErrLocked
	default:
		return nil, fmt.Errorf("locking it: %w", err)
	}
}

func hasWriter(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}
