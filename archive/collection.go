package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/writer"
	"github.com/copal-archive/copal/internal/storage/store"
)

// ErrLocked means that a collection already has a writer.
var ErrLocked = index.ErrLocked

// Options are the settings of a writer. The zero value is valid.
type Options struct {
	Info        map[string]string // fields of each file's warcinfo record, such as "software" and "operator"
	MaxFileSize int64             // at which a new file is started; 1 GB by default
	MaxFileAge  time.Duration     // at which a file is finished; an hour by default
	Log         *slog.Logger      `json:"-"` // for repairs and damage
	FilePrefix  string            // with which the names of new files start; "copal" by default
	Patch       bool              // new files are named and marked as a patch to an earlier capture
	LazyIndex   bool              // readers may see synced records a quarter of a second late, which makes many small pages cheaper

	// A collection remembers these two, and needs them to be read.
	Store      string   // where finished files are moved: a directory, or s3://BUCKET/PREFIX
	DedupeFrom []string // other collections, whose payloads are not stored again; or CDX indexes, which are not remembered

	// OnFile, if set, is told the path or the s3:// URL of each file that has reached its place. It must not block.
	OnFile func(location string) `json:"-"`

	// Home makes the collection a [WorkerCollection] of a coordinator's collection, which has the same Store.
	// It sends a request to that one's [Collection.LookupForWorker], and returns nil if no response comes.
	Home func(request []byte) (response []byte) `json:"-"`
}

// A Collection is a directory that is open for writing. Its methods may be called concurrently.
type Collection struct {
	dir    string
	log    *slog.Logger
	lock   *flock.Flock
	index  *index.Index
	writer *writer.Writer // has all the mutexes; its package gives their order

	other       *otherArchive // nil unless it is deduplicated against an index
	onFile      func(name string)
	worker      *WorkerCollection // nil unless it has a coordinator
	stopUploads func()            // nil unless files are uploaded in the background
}

// Dir returns the collection's directory.
func (c *Collection) Dir() string { return c.dir }

// Store returns where workers must upload their files.
func (c *Collection) Store() (string, error) {
	return store.Absolute(cmp.Or(c.index.Locator.Store, filepath.Join(c.dir, index.WARCDir)))
}

// locationOf says where a finished file is in the end.
func (c *Collection) locationOf(name string) string {
	location, _ := c.Store() // Open has used it
	if store.IsDir(location) {
		return filepath.Join(location, name)
	}
	return location + "/" + name
}

// TempDir returns a directory on the collection's disk, which Close and Open empty.
func (c *Collection) TempDir() string { return filepath.Join(c.dir, "tmp") }

// Open returns the block of e's record: an asset's content, or an HTTP response as it
// was sent. For a revisit, that is its own headers with the original's framing and body.
func (c *Collection) Open(e Entry) (io.ReadCloser, error) {
	if kept, err := c.other.open(e); kept != nil || err != nil {
		return kept, err
	}
	b, err := c.index.OpenResolved(e, c.find)
	if c.worker != nil {
		c.worker.countFailures(b, err)
	}
	return describeError(e, b, err)
}

// Sync returns once all records written so far are on disk, and visible to readers.
func (c *Collection) Sync() error { return c.writer.Gate.Do(c.writer.Sync) }

// Flush is Sync that waits for the index, also with LazyIndex.
func (c *Collection) Flush() error { return c.writer.Gate.Do(c.writer.Commit) }

// Close waits for running writes, finishes the current file, and unlocks the collection.
func (c *Collection) Close() error {
	return c.writer.Gate.Close(func() error {
		err := errors.Join(c.writer.Finish(), c.other.close())
		if c.stopUploads != nil {
			c.stopUploads()
		}
		_ = os.RemoveAll(c.TempDir()) // or else the next Open empties it
		if err := errors.Join(err, c.index.Close(), c.lock.Close()); err != nil {
			return fmt.Errorf("closing the collection %s: %w", c.dir, err)
		}
		return nil
	})
}

// whileOpen archives url by calling write. Close waits until it returns.
func (c *Collection) whileOpen(url string, write func() (Entry, error)) (entry Entry, err error) {
	err = c.writer.Gate.Do(func() error {
		entry, err = write()
		return err
	})
	if err != nil {
		return Entry{}, fmt.Errorf("archiving %.200s: %w", url, err)
	}
	return entry, nil
}
