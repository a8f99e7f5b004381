package archive

import (
	"context"
	"encoding/json"
	"io"
	"sync/atomic"

	"github.com/copal-archive/copal/archive/internal/index"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// keptUploads is how many files an outpost remembers, for the time until its home has adopted them.
	keptUploads = 16
	keptLookups = 10_000
)

// An WorkerCollection is a worker's part of a collection that lies on another machine, its home.
// Nothing in it is safe until it has been shipped to the store.
type WorkerCollection struct {
	c          *Collection
	lookups    *lru.Cache[index.DedupKey, *index.Row]
	uploaded   []string
	unreadable atomic.Int64
}

// WorkerCollection returns nil unless the collection was opened with a Home.
func (c *Collection) Worker() *WorkerCollection { return c.worker }

func newWorkerCollection(c *Collection) *WorkerCollection {
	answers, _ := lru.New[index.DedupKey, *index.Row](keptLookups) // fails only for a size below 1
	return &WorkerCollection{c: c, lookups: answers}
}

// NotUploaded names the files that are not in the store yet, in the order they will get
// there. All that has been written so far is safe once the last of them is.
func (o *WorkerCollection) NotUploaded() (names []string) {
	o.c.mu.Lock()
	defer o.c.mu.Unlock()
	for _, f := range o.c.finished {
		names = append(names, f.Name)
	}
	if o.c.current != nil {
		names = append(names, o.c.current.name)
	}
	return names
}

// Unreadable counts the records that could not be read back. If it grows during a capture, that may have a gap.
func (o *WorkerCollection) Unreadable() int64 { return o.unreadable.Load() }

// Upload moves all that has been written to the store, and gives a receipt for each
// file, which is for the home's [Collection.Register]. It is for one goroutine at a time.
func (o *WorkerCollection) Upload(ctx context.Context, deliver func(receipt []byte)) error {
	o.c.mu.Lock()
	err := o.c.finishFile()
	o.c.mu.Unlock()
	if err != nil {
		return err
	}
	return o.c.moveFinished(ctx, func(f index.StoredFile) error {
		r := uploadManifest{File: f.Name, Size: f.Size}
		for found, err := range o.c.index.Rows(ctx, "WHERE file = ? ORDER BY rowid", f.Name) {
			if err != nil {
				return err
			}
			r.Rows = append(r.Rows, toWire(found))
		}
		packed, err := r.pack()
		if err != nil {
			return err
		}
		deliver(packed)
		if o.uploaded = append(o.uploaded, f.Name); len(o.uploaded) > keptUploads {
			err, o.uploaded = o.c.index.Forget(ctx, o.uploaded[0]), o.uploaded[1:]
		}
		return err
	})
}

func (o *WorkerCollection) askCoordinator(p index.DedupKey) *index.Row {
	if known, ok := o.lookups.Get(p); ok {
		return known
	}
	question, _ := json.Marshal(p) // strings always encode
	var answer wireRow
	if json.Unmarshal(o.c.opts.Home(question), &answer) != nil {
		return nil
	}
	found := answer.row()
	if p.Digest != "" { // a URL's latest may change
		o.lookups.Add(p, &found)
	}
	return &found
}

// countFailures counts the failures of a block, which may lie in the store.
func (o *WorkerCollection) countFailures(b *index.Block, err error) {
	if err != nil {
		o.unreadable.Add(1)
		return
	}
	content := b.Content
	b.Content = readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		if err != nil && err != io.EOF {
			o.unreadable.Add(1)
		}
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
