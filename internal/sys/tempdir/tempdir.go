// Package tempdir makes temporary directories that the next run removes if this one is killed.
package tempdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	prefix   = "copal-tmp-"
	lockName = "lock"
	// A directory with no lock file may be one that its owner is about to lock, until it is this old.
	grace = time.Minute
)

// A Dir is a temporary directory, locked for as long as its owner lives.
type Dir struct {
	Path string
	lock *flock.Flock
}

// New removes the directories whose owners are gone, and makes one.
func New() (*Dir, error) {
	cleanup()
	var err error
	for range 10 { // a cleanup can take a lock file between its making and its locking
		var d *Dir
		if d, err = create(); err == nil {
			return d, nil
		}
	}
	return nil, fmt.Errorf("making a temporary directory (set TMPDIR to a writable one): %w", err)
}

func create() (*Dir, error) {
	path, err := os.MkdirTemp("", prefix)
	if err != nil {
		return nil, err
	}
	d, err := lockDir(path, os.O_CREATE)
	if err != nil {
		_ = os.RemoveAll(path)
		return nil, err
	}
	if _, err := os.Stat(d.lock.Path()); err != nil {
		return nil, errors.Join(err, d.Remove())
	}
	return d, nil
}

func lockDir(path string, flag int) (*Dir, error) {
	lock := flock.New(filepath.Join(path, lockName), flock.SetFlag(os.O_RDWR|flag))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s is in use", path)
	}
	return &Dir{Path: path, lock: lock}, nil
}

// cleanup never makes a lock file: it could then take a directory from an owner who is just making it.
// What it cannot remove, the next cleanup tries again.
func cleanup() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		path := filepath.Join(os.TempDir(), entry.Name())
		if d, err := lockDir(path, 0); err == nil {
			_ = d.Remove()
		} else if errors.Is(err, os.ErrNotExist) && isPastGrace(entry) {
			_ = os.RemoveAll(path)
		}
	}
}

func isPastGrace(entry os.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > grace
}

// Remove deletes the directory and all in it.
func (d *Dir) Remove() error {
	_ = os.RemoveAll(d.Path) // Windows keeps the lock file until it is unlocked
	return errors.Join(d.lock.Unlock(), os.RemoveAll(d.Path))
}
