// Package writer appends records to a collection's WARC files, and then syncs, indexes and uploads them.
//
// Each part has one job and one lock. A goroutine takes the locks only in this order:
//
//  1. Gate       lets writes in until the collection is closed
//  2. Uploader   moves finished files to the store
//  3. committer  adds synced records to the index
//  4. syncer     puts appended records on disk
//  5. appender   adds records to the current file, and starts the next file
//  6. Originals  finds payloads that the index does not have yet; or the lock of one warcFile, but never both
//
// The appender's lock is not held while a record is compressed, nor while the syncer or the committer waits for the disk.
package writer

import (
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

const (
	// OwnFileSize is the size from which a record gets its own file, so that it is not copied twice and other writes need not wait.
	OwnFileSize = 64 << 20

	maxBacklog = 5000                   // rows that are not in the index, at which writes wait
	indexLag   = 250 * time.Millisecond // with LazyIndex
)

// Options are the settings of a Writer. They have no defaults.
type Options struct {
	Dir, TempDir string
	Info         map[string]string // fields of each file's warcinfo record
	Prefix       string            // of the files' names
	OnFile       func(name string) // is told of each that is finished and, if there is a store, uploaded
	MaxFileSize  int64
	MaxFileAge   time.Duration
	Log          *slog.Logger
	Patch        bool // files are named and marked as a patch
	Worker       bool // files are named as a worker's
	LazyIndex    bool // Sync does not wait for the index
}

// A Writer connects the parts. Call Write and Sync only within Gate.Do.
type Writer struct {
	Gate      Gate
	Originals Originals
	Uploader  Uploader

	appender  appender
	syncer    syncer
	committer committer

	lazyIndex       bool
	commitScheduled atomic.Bool
}

// New returns a writer for the collection that x indexes.
func New(x *index.Index, opts Options) *Writer {
	w := &Writer{lazyIndex: opts.LazyIndex}
	w.appender = appender{opts: opts, originals: &w.Originals, hasStore: x.Locator.Backend != nil}
	w.syncer = syncer{appender: &w.appender, spaced: opts.LazyIndex}
	w.committer = committer{appender: &w.appender, syncer: &w.syncer, index: x}
	w.Uploader = Uploader{appender: &w.appender, committer: &w.committer, locator: x.Locator, log: opts.Log}
	return w
}

// Write adds records next to each other. The row describes the first of them, and is returned with its place.
func (w *Writer) Write(row index.Row, records ...*warc.Builder) (index.Entry, error) {
	large := slices.ContainsFunc(records, func(r *warc.Builder) bool { return r.Block.Size() >= OwnFileSize })
	if large && row.Type == warc.TypeRevisit { // its original's file must be finished before its own
		if err := w.Finish(); err != nil {
			return index.Entry{}, err
		}
	}
	if w.appender.backlog() >= maxBacklog {
		if err := w.committer.commit(); err != nil {
			return index.Entry{}, err
		}
	}
	add := w.appender.addToCurrentFile
	if large {
		add = w.appender.addToOwnFile
	}
	err := add(&row, records)
	return row.Entry, err
}

// Sync returns once all records written so far are on disk and, unless LazyIndex is set, in the index.
func (w *Writer) Sync() error {
	if !w.lazyIndex {
		return w.committer.commit()
	}
	if w.commitScheduled.CompareAndSwap(false, true) {
		time.AfterFunc(indexLag, func() {
			w.commitScheduled.Store(false)
			_ = w.Gate.Do(w.committer.commit) // a lasting failure is returned by Write, at maxBacklog
		})
	}
	return w.syncer.sync()
}

// Commit returns once all records written so far are on disk and in the index.
func (w *Writer) Commit() error { return w.committer.commit() }

// Finish ends the current file, and indexes all records. The next write starts a new file.
func (w *Writer) Finish() error {
	if err := w.appender.finishFile(); err != nil {
		return err
	}
	return w.committer.commit()
}
