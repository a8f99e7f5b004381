package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/writer"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// Open opens the collection in dir for writing, and creates it if necessary.
// It repairs the files that a killed writer has left, and brings the index up to date.
func Open(dir string, opts Options) (*Collection, error) {
	c, err := open(context.Background(), dir, opts, nil)
	if err != nil {
		return nil, fmt.Errorf("opening the collection %s: %w", dir, err)
	}
	return c, nil
}

// Reindex rebuilds the index of the collection in dir from its WARC files, and compares all their digests. It keeps
// what the index knows of lost records. Other tables stay as they are, unless the database is damaged: see [Rebuild].
func Reindex(ctx context.Context, dir string) error { return Rebuild(ctx, dir, func(string) {}) }

// Rebuild is Reindex. If the database is damaged, it moves that to a directory
// in the collection, and calls salvage, which may copy other tables from there.
func Rebuild(ctx context.Context, dir string, salvage func(keptIn string)) error {
	if _, err := index.ListFiles(dir); err != nil {
		return err
	}
	c, err := open(ctx, dir, Options{}, salvage)
	if err != nil {
		return fmt.Errorf("reindexing %s: %w", dir, err)
	}
	return c.Close()
}

// open rebuilds the index if salvage is set.
func open(ctx context.Context, dir string, opts Options, salvage func(keptIn string)) (_ *Collection, err error) {
	reindex := salvage != nil
	c := &Collection{dir: dir, log: cmp.Or(opts.Log, slog.New(slog.DiscardHandler))}
	isWorker := opts.Home != nil
	collections, indexes := splitSources(opts.DedupeFrom)
	c.onFile = func(name string) {
		if opts.OnFile != nil {
			opts.OnFile(c.locationOf(name))
		}
	}
	if err := CheckFilePrefix(opts.FilePrefix); err != nil {
		return nil, err
	}
	if err := c.checkTempDir(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, index.WARCDir), 0o777); err != nil {
		return nil, err
	}
	if c.lock, err = index.LockForWriting(ctx, dir); err != nil {
		return nil, err
	}
	if err := index.SaveLocations(ctx, dir, index.Locations{Store: opts.Store, DedupeFrom: collections, Worker: isWorker}); err != nil {
		return nil, errors.Join(err, c.lock.Close())
	}
	if reindex {
		if err := replaceDamagedDatabase(ctx, dir, salvage); err != nil {
			return nil, errors.Join(err, c.lock.Close())
		}
	}
	if c.index, err = index.Open(dir, dir); err != nil {
		return nil, errors.Join(err, c.lock.Close())
	}
	c.writer = writer.New(c.index, writer.Options{
		Dir: dir, TempDir: c.TempDir(), Info: maps.Clone(opts.Info), Log: c.log,
		MaxFileSize: cmp.Or(max(opts.MaxFileSize, 0), 1e9),
		MaxFileAge:  cmp.Or(max(opts.MaxFileAge, 0), time.Hour),
		Prefix:      cmp.Or(opts.FilePrefix, "copal"), OnFile: c.onFile,
		Patch: opts.Patch, Worker: isWorker, LazyIndex: opts.LazyIndex,
	})
	err = c.recover(ctx, opts, reindex)
	if err == nil && len(indexes) > 0 {
		c.other, err = openOtherArchive(ctx, filepath.Join(c.TempDir(), "other"), indexes)
	}
	if err != nil {
		return nil, errors.Join(err, c.index.Close(), c.lock.Close())
	}
	if isWorker {
		c.worker = newWorkerCollection(c, opts.Home)
	} else if c.index.Locator.Backend != nil {
		c.stopUploads = c.writer.Uploader.Start()
	}
	return c, nil
}

var filePrefix = regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9._-]{0,99})?$`)

// CheckFilePrefix says what is wrong with a value of [Options.FilePrefix].
func CheckFilePrefix(prefix string) error {
	if !filePrefix.MatchString(prefix) {
		return fmt.Errorf("%.110q cannot start a file's name: use up to 100 letters and digits, with . _ or - between them", prefix)
	}
	return nil
}

func replaceDamagedDatabase(ctx context.Context, dir string, salvage func(keptIn string)) error {
	keptIn, err := sqlitedb.SetAsideIfDamaged(ctx, dir)
	if keptIn != "" {
		salvage(keptIn)
	}
	return err
}

// recover completes what the last writer has left undone.
func (c *Collection) recover(ctx context.Context, opts Options, reindex bool) error {
	if err := c.emptyTempDir(); err != nil {
		return err
	}
	repaired, err := writer.RepairFiles(ctx, c.index, c.log)
	if err != nil {
		return err
	}
	for i := 0; i < len(repaired) && c.index.Locator.Backend == nil; i++ {
		c.onFile(repaired[i])
	}
	if opts.Home != nil { // the coordinator indexes the store's files
		return nil
	}
	if !reindex {
		if err := c.audit(ctx, index.QuickAudit); err != nil {
			return err
		}
		return c.indexFiles(ctx, opts)
	}
	if err := c.audit(ctx, index.EveryDigest); err != nil {
		return err
	}
	if err := c.index.ForgetAllButLost(ctx); err != nil {
		return err
	}
	if err := c.indexFiles(ctx, opts); err != nil {
		return err
	}
	return c.index.MarkLostAsIndexed(ctx)
}

func (c *Collection) indexFiles(ctx context.Context, opts Options) error {
	for _, source := range c.index.MissingSources {
		c.log.Warn("a collection that this one is deduplicated against cannot be read; if it has moved, name it again", "collection", source)
	}
	files, err := c.index.Locator.List(ctx)
	if err != nil {
		return err
	}
	if c.index.Locator.Backend != nil {
		local, err := index.ListFiles(c.dir)
		if err != nil {
			return err
		}
		c.writer.Uploader.Enqueue(local)
	}
	if len(files)+len(c.index.Sources) == 0 && opts.LazyIndex {
		c.writer.Originals.EnableFilter()
	}
	return c.index.IndexNewRecords(ctx, files, c.warnDamaged)
}

func (c *Collection) warnDamaged(file string, damage error) {
	c.log.Warn("skipping a damaged record; `copal check` says more", "file", file, "damage", damage)
}

func (c *Collection) emptyTempDir() error {
	if err := os.RemoveAll(c.TempDir()); err != nil {
		return err
	}
	if err := os.MkdirAll(c.TempDir(), 0o700); err != nil {
		return err
	}
	return atomicfile.SyncDir(c.dir)
}

// checkTempDir keeps the first Open from deleting a tmp that the directory already had.
func (c *Collection) checkTempDir() error {
	_, neverLocked := os.Stat(filepath.Join(c.dir, index.LockFile))
	files, _ := index.ListFiles(c.dir)
	if entries, _ := os.ReadDir(c.TempDir()); len(entries) > 0 && len(files) == 0 && neverLocked != nil {
		return fmt.Errorf("%s holds files that Copal would delete: move them, or choose another directory", c.TempDir())
	}
	return nil
}
