package archive

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/spool"
)

const (
	// Records this large get a file to themselves, so that they are
	// neither copied twice nor keep other writers waiting.
	ownFileSize = 64 << 20
)

var errClosed = errors.New("the collection is closed")

// whileOpen archives url by calling write, and keeps Close waiting meanwhile.
func (c *Collection) whileOpen(url string, write func() (Entry, error)) (entry Entry, err error) {
	err = c.unlessClosed(func() error {
		entry, err = write()
		return err
	})
	if err != nil {
		return Entry{}, fmt.Errorf("archiving %.200s: %w", url, err)
	}
	return entry, nil
}

func (c *Collection) unlessClosed(do func() error) error {
	c.writers.RLock()
	defer c.writers.RUnlock()
	if c.closed {
		return errClosed
	}
	return do()
}

// write adds records, side by side, and r, which describes the last of them.
func (c *Collection) write(r index.Row, records ...*warc.Builder) (Entry, error) {
	place, backlog := c.writeShared, c.backlog()
	large := slices.ContainsFunc(records, func(r *warc.Builder) bool { return r.Block.Size() >= ownFileSize })
	if large {
		place = c.writeAlone
	}
	if large && r.Type == warc.TypeRevisit { // its original's file must be finished before its own
		c.mu.Lock()
		_ = c.finishFile() // commit returns the failure
		c.mu.Unlock()
	}
	if backlog >= maxBacklog || large && r.Type == warc.TypeRevisit {
		if err := c.commit(); err != nil {
			return Entry{}, err
		}
	}
	err := place(&r, records)
	return r.Entry, err
}

func (c *Collection) writeShared(r *index.Row, records []*warc.Builder) (err error) {
	compressed := spool.New(c.TempDir())
	defer compressed.Close()
	if r.Length, err = warc.WriteRecords(compressed, records); err != nil {
		return err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.makeRoom(compressed.Size()); err != nil {
		return err
	}
	err = c.current.append(func(w io.Writer) error {
		_, err := compressed.WriteTo(w)
		return err
	})
	if err == nil {
		c.enqueue(r, c.current)
	}
	return err
}

func (c *Collection) writeAlone(r *index.Row, records []*warc.Builder) error {
	f, err := createFile(c.dir, c.opts)
	if err != nil {
		return err
	}
	err = f.append(func(w io.Writer) (err error) {
		r.Length, err = warc.WriteRecords(w, records)
		return err
	})
	if err == nil {
		err = f.close()
	}
	if err != nil {
		return errors.Join(err, f.discard())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rename(f)
	c.enqueue(r, f)
	return nil
}

// enqueue notes that r is the last record of f. It needs the append lock.
func (c *Collection) enqueue(r *index.Row, f *warcFile) {
	r.File, r.Offset = f.name, f.size-r.Length
	c.pending, c.written = append(c.pending, *r), c.written+1
	if r.Has(index.IsOriginal) {
		c.originalsMu.Lock()
		defer c.originalsMu.Unlock()
		c.originals[r.DedupKey()] = *r
		c.sieve.add(r.Digest)
	}
}

func (c *Collection) backlog() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending)
}

// makeRoom sees to a current file that can take size bytes. It needs the append lock.
func (c *Collection) makeRoom(size int64) error {
	if c.failure == nil && c.current != nil && c.current.size+size <= c.opts.MaxFileSize {
		return nil
	}
	// The old file is synced before the new one can hold a revisit of anything in it.
	if err := c.finishFile(); err != nil {
		return err
	}
	f, err := createFile(c.dir, c.opts)
	if err != nil {
		return err
	}
	c.current = f
	f.expiry = time.AfterFunc(c.opts.MaxFileAge, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.current == f {
			_ = c.finishFile() // the next write returns the failure
		}
	})
	return nil
}

// finishFile ends the current file, if there is one. It needs the append lock.
func (c *Collection) finishFile() error {
	if f := c.current; f != nil {
		c.current = nil
		f.expiry.Stop()
		if err := f.close(); err != nil {
			c.fail(err)
		} else {
			c.rename(f)
		}
	}
	return c.failure
}

// rename only warns: the records are safe under either name, and the next Open tries again. It needs the append lock.
func (c *Collection) rename(f *warcFile) {
	if err := f.rename(); err != nil {
		c.opts.Log.Warn("could not give a finished file its name", "file", f.name, "error", err)
	}
	if c.index.Locator.Backend != nil {
		c.finished = append(c.finished, index.StoredFile{Name: f.name, Size: f.size})
	}
}

// fail needs the append lock.
func (c *Collection) fail(syncErr error) {
	c.failure = fmt.Errorf("syncing the archive (check the disk, then run again): %w", syncErr)
}
