package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockSuffix names a part's lock. It is a file of its own, since Windows lets no one write to a locked one.
	lockSuffix = ".lock"
	// abandonedAfter is how old another file's part must be. Its writer may be on a machine whose locks are not seen here.
	abandonedAfter = time.Hour
)

var partName = regexp.MustCompile(`^(.+)\.[A-Z2-7]{8}\.part$`)

// reservePart returns a name under which to write path's content. There may be several writers.
func reservePart(path string) (part string, unlock func(), err error) {
	part = path + "." + rand.Text()[:8] + ".part"
	lock := flock.New(part+lockSuffix, flock.SetPermissions(0o666))
	if _, err := lock.TryLock(); err != nil {
		if _, notMade := os.Stat(lock.Path()); notMade != nil { // if it was made, the file system has no locks, and no one removes the part
			return "", nil, err
		}
	}
	return part, func() { release(lock) }, nil
}

func release(lock *flock.Flock) {
	_ = lock.Close()
	_ = os.Remove(lock.Path())
}

// removeStaleParts removes what killed writers have left beside path. What it cannot remove, the next write tries again.
func removeStaleParts(path string) {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		match := partName.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		isSameFile := match[1] == filepath.Base(path)
		if info, err := entry.Info(); err != nil || !isSameFile && time.Since(info.ModTime()) < abandonedAfter {
			continue
		}
		part := filepath.Join(dir, entry.Name())
		lock := flock.New(part+lockSuffix, flock.SetFlag(os.O_RDWR))
		isFree, err := lock.TryLock()
		isFromFirstRelease := os.IsNotExist(err) && isSameFile // which took no lock
		if isFree || isFromFirstRelease {
			_ = os.Remove(part)
			release(lock)
		}
	}
}
