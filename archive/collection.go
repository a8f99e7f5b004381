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

	"github.com/copal-archive/copal/internal/storage/store"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// ErrLocked means that a collection already has a writer.
var ErrLocked = index__ErrLocked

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

	// Home makes the collection an [Outpost] of another, which has the same Store. It carries a
	// question to that one's [Collection.Answer], and returns nil if no answer comes.
	Home func(question []byte) (answer []byte) `json:"-"`
}

// A Collection is a directory that is open for writing. Its methods may be called concurrently.
type Collection struct {
	dir   string
	opts  Options
	lock  *flock.Flock
	index *index

	outpost    *Outpost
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

	mu       sync.Mutex   // the append lock
	current  *warcFile    // nil until there is a record to write
	pending  []row        // written, but not yet in the index
	written  int64        // how many rows there have been
	finished []storedFile // and not yet in the store, if there is one
	failure  error        // a failed sync, after which nothing can be promised

	originalsMu sync.Mutex
	sieve       *sieve            // nil unless every original has passed through it
	originals   map[precedent]row // those among pending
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
	if _, err := listFiles(dir); err != nil {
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
	c := &Collection{dir: dir, opts: opts, originals: map[precedent]row{}}

	if err := c.checkTempDir(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, warcDir), 0o777); err != nil {
		return nil, err
	}
	if c.lock, err = lockForWriting(ctx, dir); err != nil {
		return nil, err
	}
	locations := index__Locations{Store: opts.Store, DedupeFrom: opts.DedupeFrom, Worker: opts.Home != nil}
	if err = notePlaces(ctx, dir, locations); err == nil {
		c.index, err = openIndex(dir, dir)
	}
	if err != nil {
		return nil, errors.Join(err, c.lock.Close())
	}
	if err := c.recover(ctx, reindex); err != nil {
		return nil, errors.Join(err, c.index.close(), c.lock.Close())
	}
	if opts.Home != nil {
		c.outpost = newOutpost(c)
	} else if c.index.shelf.store != nil {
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
		if err := c.index.forget(ctx, ""); err != nil {
			return err
		}
	}
	if c.opts.Home != nil { // the store's files are its home's to index
		return nil
	}
	for _, source := range c.index.missingSources {
		c.opts.Log.Warn("a collection that this one is deduplicated against cannot be read; if it has moved, name it again", "collection", source)
	}
	files, err := c.index.shelf.list(ctx)
	if err == nil && c.index.shelf.store != nil {
		c.finished, err = listFiles(c.dir)
	}
	if err != nil {
		return err
	}
	if len(files)+len(c.index.sources) == 0 && c.opts.LazyIndex {
		c.sieve = newSieve()
	}
	return c.index.catchUp(ctx, files, c.passOver)
}

func (c *Collection) passOver(file string, damage error) {
	c.opts.Log.Warn("passing over a damaged record; `copal check` says more", "file", file, "damage", damage)
}

// checkTempDir keeps a first Open from sweeping away a tmp that the directory had of its own.
func (c *Collection) checkTempDir() error {
	_, neverLocked := os.Stat(filepath.Join(c.dir, lockFile))
	files, _ := listFiles(c.dir)
	if entries, _ := os.ReadDir(c.TempDir()); len(entries) > 0 && len(files) == 0 && neverLocked != nil {
		return fmt.Errorf("%s holds files that Copal would sweep away: move them, or choose another directory", c.TempDir())
	}
	return nil
}

// Dir returns the collection's directory.
func (c *Collection) Dir() string { return c.dir }

// Store returns where outposts are to ship their files.
func (c *Collection) Store() (string, error) {
	return store.Absolute(cmp.Or(c.index.shelf.Store, filepath.Join(c.dir, warcDir)))
}

// TempDir returns a directory on the collection's disk, which Close and Open empty.
func (c *Collection) TempDir() string { return filepath.Join(c.dir, "tmp") }

// Open returns the block of e's record: an asset's content, or an HTTP response as it
// was sent. For a revisit, that is its own head with the original's framing and body.
func (c *Collection) Open(e Entry) (io.ReadCloser, error) {
	b, err := c.index.openResolved(e, c.find)
	if c.outpost != nil {
		c.outpost.watch(b, err)
	}
	return withPlace(e, b, err)
}

// Sync returns once all records written so far are on disk, and visible to readers.
func (c *Collection) Sync() error { return c.unlessClosed(c.secure) }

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
	if err := errors.Join(err, c.index.close(), c.lock.Close()); err != nil {
		return fmt.Errorf("closing the collection %s: %w", c.dir, err)
	}
	return nil
}
