package index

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
	LockFile = "copal.lock"
	lockWait = 250 * time.Millisecond // outlasts a probe by HasWriter
)

// ErrLocked means that a collection already has a writer.
var ErrLocked = errors.New("another Copal is writing to it: wait for that one to end, or choose another directory")

func LockForWriting(ctx context.Context, dir string) (*flock.Flock, error) {
	wait, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(dir, LockFile), flock.SetPermissions(0o666))
	switch _, err := lock.TryLockContext(wait, lockWait/10); {
	case err == nil:
		return lock, nil
	case ctx.Err() == nil && wait.Err() != nil:
		return nil, ErrLocked
	default:
		return nil, fmt.Errorf("locking it: %w", err)
	}
}

func HasWriter(dir string) bool {
	lock := flock.New(filepath.Join(dir, LockFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}
