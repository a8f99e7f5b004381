package writer

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/spool"
)

// An appender adds records to files. It queues their rows for the committer, and finished files for the Uploader.
type appender struct {
	opts      Options
	originals *Originals
	hasStore  bool

	mu       sync.Mutex
	current  *warcFile          // nil until there is a record to write
	pending  []index.Row        // written, but not yet in the index
	written  int64              // how many rows there have been
	finished []index.StoredFile // not yet in the store, if there is one
	failure  error              // a failed sync, after which every write fails
}

// appendState is an appender's state at one moment.
type appendState struct {
	current *warcFile
	pending []index.Row
	written int64
	failure error
}

func (a *appender) state() appendState {
	a.mu.Lock()
	defer a.mu.Unlock()
	return appendState{a.current, a.pending, a.written, a.failure}
}

func (a *appender) backlog() int { return len(a.state().pending) }

func (a *appender) addToCurrentFile(row *index.Row, records []*warc.Builder) (err error) {
	compressed := spool.New(a.opts.TempDir)
	defer compressed.Close()
	if err := writeRecords(compressed, row, records); err != nil {
		return err
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.rotateLocked(compressed.Size()); err != nil {
		return err
	}
	err = a.current.append(func(w io.Writer) error {
		_, err := compressed.WriteTo(w)
		return err
	})
	if err != nil {
		return err
	}
	a.enqueueLocked(row, a.current)
	return nil
}

func (a *appender) addToOwnFile(row *index.Row, records []*warc.Builder) error {
	f, err := createFile(a.opts)
	if err != nil {
		return err
	}
	err = f.append(func(w io.Writer) error { return writeRecords(w, row, records) })
	if err == nil {
		err = f.close()
	}
	if err != nil {
		return errors.Join(err, f.remove())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.publishLocked(f)
	a.enqueueLocked(row, f)
	return nil
}

// writeRecords notes their lengths in the row, which describes the first.
func writeRecords(w io.Writer, row *index.Row, records []*warc.Builder) error {
	lengths, err := warc.WriteRecords(w, records)
	if err != nil {
		return err
	}
	row.Length = lengths[0]
	for _, length := range lengths[1:] {
		row.Trailing += length
	}
	return nil
}

// enqueueLocked notes that row's records are the last of f.
func (a *appender) enqueueLocked(row *index.Row, f *warcFile) {
	row.File, row.Offset = f.name, f.size-row.Length-row.Trailing
	a.pending = append(a.pending, *row)
	a.written++
	if row.Has(index.IsOriginal) {
		a.originals.add(row)
	}
}

// dequeue drops the oldest pending rows, which are in the index now.
func (a *appender) dequeue(rows []index.Row) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.originals.remove(rows)
	a.pending = slices.Clone(a.pending[len(rows):])
}

// rotateLocked starts a new file, unless the current one can take size more bytes.
func (a *appender) rotateLocked(size int64) error {
	if a.failure == nil && a.current != nil && a.current.size+size <= a.opts.MaxFileSize {
		return nil
	}
	// The old file is synced before the new one can hold a revisit of anything in it.
	if err := a.finishFileLocked(); err != nil {
		return err
	}
	f, err := createFile(a.opts)
	if err != nil {
		return err
	}
	a.current = f
	f.expiry = time.AfterFunc(a.opts.MaxFileAge, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.current == f {
			_ = a.finishFileLocked() // the next write returns the failure
		}
	})
	return nil
}

// finishFile ends the current file, if there is one.
func (a *appender) finishFile() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.finishFileLocked()
}

func (a *appender) finishFileLocked() error {
	f := a.current
	if f == nil {
		return a.failure
	}
	a.current = nil
	f.expiry.Stop()
	if err := f.close(); err != nil {
		return a.failLocked(err)
	}
	a.publishLocked(f)
	return a.failure
}

// publishLocked lists a closed file in the manifest, gives it its final name, and queues it for upload.
func (a *appender) publishLocked(f *warcFile) {
	finished := index.StoredFile{Name: f.name, Size: f.size, SHA256: hex.EncodeToString(f.digest.Sum(nil))}
	if !a.opts.Worker { // whose coordinator does so
		if err := index.AppendToManifest(a.opts.Dir, index.KnownFile{Name: f.name, Size: f.size, SHA256: finished.SHA256}); err != nil {
			a.opts.Log.Warn("could not list a finished file, so the next run does", "file", f.name, "error", err)
		}
	}
	if err := f.rename(); err != nil { // the records are safe under either name, and the next Open tries again
		a.opts.Log.Warn("could not give a finished file its name", "file", f.name, "error", err)
	} else if !a.hasStore {
		a.opts.OnFile(f.name)
	}
	if a.hasStore {
		a.finished = append(a.finished, finished)
	}
}

// fail records a failed sync, and returns the error that writes get from now on.
func (a *appender) fail(syncErr error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.failLocked(syncErr)
}

func (a *appender) failLocked(syncErr error) error {
	a.failure = fmt.Errorf("syncing the archive (check the disk, then run again): %w", syncErr)
	return a.failure
}

// localFiles returns the finished files that wait for upload, oldest first, and the name of the current file, if any.
func (a *appender) localFiles() (finished []index.StoredFile, current string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.current != nil {
		current = a.current.name
	}
	return slices.Clone(a.finished), current
}

func (a *appender) addFinished(files []index.StoredFile) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.finished = append(a.finished, files...)
}

func (a *appender) dropOldestFinished() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.finished = a.finished[1:]
}
