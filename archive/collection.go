package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/internal/storage/store"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// ErrLocked means that a collection already has a writer.
var ErrLocked = index.ErrLocked

// Options are the settings of a writer. The zero value will do.
type Options struct {
	Info        map[string]string // fields of each file's warcinfo record, such as "software" and "operator"
	MaxFileSize int64             // at which a new file is begun; 1 GB by default
	MaxFileAge  time.Duration     // at which a file is finished; an hour by default
	Log         *slog.Logger      `json:"-"` // hears of repairs and damage
	Patch       bool              // new files are named and marked as mending an earlier capture
	LazyIndex   bool              // readers may see synced records a quarter of a second late, which makes many small pages cheaper

	// A collection remembers these two, and needs them to be read.
	Store      string   // where finished files are moved: a directory, or s3://BUCKET/PREFIX
	DedupeFrom []string // other collections, whose payloads are not stored again

	// Home makes the collection an [WorkerCollection] of another, which has the same Store. It carries a
	// question to that one's [Collection.LookupForWorker], and returns nil if no answer comes.
	Home func(question []byte) (answer []byte) `json:"-"`
}

// A Collection is a directory that is open for writing. Its methods may be called concurrently.
type Collection struct {
	dir   string
	opts  Options
	lock  *flock.Flock
	index *index.Index

	worker     *WorkerCollection
	moving     sync.Mutex
	stopMoving func()

	writers   sync.RWMutex // shared by each write, so that Close can wait for them
	closed    bool
	commitMu  sync.Mutex
	commitDue atomic.Bool
	syncMu    sync.Mutex
	synced    int64 // how many rows are on disk
	syncedAt  time.Time
	crowded   bool // the last sync was for many

	mu       sync.Mutex         // the append lock
	current  *warcFile          // nil until there is a record to write
	pending  []index.Row        // written, but not yet in the index
	written  int64              // how many rows there have been
	finished []index.StoredFile // and not yet in the store, if there is one
	failure  error              // a failed sync, after which nothing can be promised

	originalsMu sync.Mutex
	sieve       *sieve                       // nil unless every original has passed through it
	originals   map[index.DedupKey]index.Row // those among pending
}

// Open opens the collection in dir for writing, and creates it if need be.
// It mends what a killed writer has left, and brings the index up to date.
func Open(dir string, opts Options) (*Collection, error) {
	c, err := open(context.Background(), dir, opts, false)
	if err != nil {
		return nil, fmt.Errorf("opening the collection %s: %w", dir, err)
	}
	return c, nil
}

// Reindex rebuilds the index of the collection in dir from its WARC files.
// Other tables in the ledger stay as they are.
func Reindex(ctx context.Context, dir string) error {
	if _, err := index.ListFiles(dir); err != nil {
		return err
	}
	c, err := open(ctx, dir, Options{}, true)
	if err != nil {
		return fmt.Errorf("reindexing %s: %w", dir, err)
	}
	return c.Close()
}

func open(ctx context.Context, dir string, opts Options, reindex bool) (_ *Collection, err error) {
	opts.Info = maps.Clone(opts.Info)
	opts.MaxFileSize = cmp.Or(max(opts.MaxFileSize, 0), 1e9)
	opts.MaxFileAge = cmp.Or(max(opts.MaxFileAge, 0), time.Hour)
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	c := &Collection{dir: dir, opts: opts, originals: map[index.DedupKey]index.Row{}}

	if err := c.checkTempDir(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, index.WARCDir), 0o777); err != nil {
		return nil, err
	}
	if c.lock, err = index.LockForWriting(ctx, dir); err != nil {
		return nil, err
	}
	locations := index.Locations{Store: opts.Store, DedupeFrom: opts.DedupeFrom, Worker: opts.Home != nil}
	if err = index.SaveLocations(ctx, dir, locations); err == nil {
		c.index, err = index.Open(dir, dir)
	}
	if err != nil {
		return nil, errors.Join(err, c.lock.Close())
	}
	if err := c.recover(ctx, reindex); err != nil {
		return nil, errors.Join(err, c.index.Close(), c.lock.Close())
	}
	if opts.Home != nil {
		c.worker = newWorkerCollection(c)
	} else if c.index.Locator.Backend != nil {
		c.stopMoving = c.keepMoving()
	}
	return c, nil
}

func (c *Collection) recover(ctx context.Context, reindex bool) error {
	if err := errors.Join(os.RemoveAll(c.TempDir()), os.MkdirAll(c.TempDir(), 0o700), atomicfile.SyncDir(c.dir)); err != nil {
		return err
	}
	if err := c.repairFiles(ctx); err != nil {
		return err
	}
	if reindex {
		if err := c.index.Forget(ctx, ""); err != nil {
			return err
		}
	}
	if c.opts.Home != nil { // the store's files are its home's to index
		return nil
	}
	for _, source := range c.index.MissingSources {
		c.opts.Log.Warn("a collection that this one is deduplicated against cannot be read; if it has moved, name it again", "collection", source)
	}
	files, err := c.index.Locator.List(ctx)
	if err == nil && c.index.Locator.Backend != nil {
		c.finished, err = index.ListFiles(c.dir)
	}
	if err != nil {
		return err
	}
	if len(files)+len(c.index.Sources) == 0 && c.opts.LazyIndex {
		c.sieve = newSieve()
	}
	return c.index.IndexNewRecords(ctx, files, c.warnDamaged)
}

func (c *Collection) warnDamaged(file string, damage error) {
	c.opts.Log.Warn("passing over a damaged record; `copal check` says more", "file", file, "damage", damage)
}

// checkTempDir keeps a first Open from sweeping away a tmp that the directory had of its own.
func (c *Collection) checkTempDir() error {
	_, neverLocked := os.Stat(filepath.Join(c.dir, index.LockFile))
	files, _ := index.ListFiles(c.dir)
	if entries, _ := os.ReadDir(c.TempDir()); len(entries) > 0 && len(files) == 0 && neverLocked != nil {
		return fmt.Errorf("%s holds files that Copal would sweep away: move them, or choose another directory", c.TempDir())
	}
	return nil
}

// Dir returns the collection's directory.
func (c *Collection) Dir() string { return c.dir }

// Store returns where outposts are to ship their files.
func (c *Collection) Store() (string, error) {
	return store.Absolute(cmp.Or(c.index.Locator.Store, filepath.Join(c.dir, index.WARCDir)))
}

// TempDir returns a directory on the collection's disk, which Close and Open empty.
func (c *Collection) TempDir() string { return filepath.Join(c.dir, "tmp") }

// Open returns the block of e's record: an asset's content, or an HTTP response as it
// was sent. For a revisit, that is its own head with the original's framing and body.
func (c *Collection) Open(e Entry) (io.ReadCloser, error) {
	b, err := c.index.OpenResolved(e, c.find)
	if c.worker != nil {
		c.worker.countFailures(b, err)
	}
	return describeError(e, b, err)
}

// Sync returns once all records written so far are on disk, and visible to readers.
func (c *Collection) Sync() error { return c.unlessClosed(c.syncAndIndex) }

// Close waits for writes under way, finishes the current file, and lets the next writer in.
func (c *Collection) Close() error {
	c.writers.Lock()
	defer c.writers.Unlock()
	if c.closed {
		return nil
	}
	c.closed = true
	c.mu.Lock()
	err := c.finishFile()
	c.mu.Unlock()
	if err == nil {
		err = c.commit()
	}
	if c.stopMoving != nil {
		c.stopMoving()
	}
	_ = os.RemoveAll(c.TempDir()) // or else the next Open sweeps it
	if err := errors.Join(err, c.index.Close(), c.lock.Close()); err != nil {
		return fmt.Errorf("closing the collection %s: %w", c.dir, err)
	}
	return nil
}
