package writer

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// A warcFile is a file being written. One goroutine at a time may append to it, while others sync.
type warcFile struct {
	name   string // without OpenSuffix
	file   *os.File
	size   int64       // of its complete records
	digest hash.Cloner // likewise
	expiry *time.Timer

	mu      sync.Mutex
	closed  bool
	syncErr error
}

// createFile starts a file. Its name sorts by time, and its random part keeps it apart from other writers'.
func createFile(opts Options) (*warcFile, error) {
	stamp := strings.Replace(time.Now().UTC().Format("20060102150405.000000"), ".", "", 1)
	name := fmt.Sprintf("%s-%s-%s", opts.Prefix, stamp, strings.ToLower(rand.Text()[:6]))
	info := map[string]string{}
	maps.Copy(info, opts.Info)
	if opts.Patch {
		name += "-patch"
		info[warc.PatchField] = "true"
	}
	if opts.Worker {
		name += index.WorkerSuffix
	} else {
		name += index.WARCSuffix
	}
	file, err := os.OpenFile(filepath.Join(opts.Dir, index.WARCDir, name+index.OpenSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	f := &warcFile{name: name, file: file, digest: sha256.New().(hash.Cloner)}
	if err := f.append(warc.NewInfo(name, info).Write); err != nil {
		return nil, errors.Join(err, f.remove())
	}
	if err := atomicfile.SyncDir(filepath.Join(opts.Dir, index.WARCDir)); err != nil {
		return nil, errors.Join(err, f.remove())
	}
	return f, nil
}

// append adds all that write writes or, if it fails, nothing.
func (f *warcFile) append(write func(io.Writer) error) error {
	digest, err := f.digest.Clone()
	if err != nil {
		return err
	}
	w := &warc.CountingWriter{W: io.MultiWriter(io.NewOffsetWriter(f.file, f.size), digest)}
	if err := write(w); err != nil {
		truncateErr := f.file.Truncate(f.size)
		return errors.Join(err, truncateErr)
	}
	f.size, f.digest = f.size+w.N, digest
	return nil
}

// sync keeps its first error: the kernel reports lost data only once.
func (f *warcFile) sync() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed && f.syncErr == nil {
		f.syncErr = f.file.Sync()
	}
	return f.syncErr
}

// close leaves the file's complete records on disk, still under its unfinished name.
func (f *warcFile) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	truncateErr := f.file.Truncate(f.size)
	syncErr := f.file.Sync() // also if that failed, to save the complete records
	f.syncErr = errors.Join(f.syncErr, truncateErr, syncErr, f.file.Close())
	return f.syncErr
}

func (f *warcFile) rename() error {
	return atomicfile.Rename(f.file.Name(), strings.TrimSuffix(f.file.Name(), index.OpenSuffix))
}

func (f *warcFile) remove() error {
	_ = f.file.Close() // its content is of no concern, and it may be closed already
	return os.Remove(f.file.Name())
}
