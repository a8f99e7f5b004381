package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/archive/internal/index"
)

const (
	// keptUploads is how many uploaded files stay in a worker's index, to cover the time until the coordinator registers them.
	keptUploads = 16
	keptLookups = 10_000
)

// A WorkerCollection is a worker's part of a collection that a coordinator keeps on another machine.
// Nothing in it is safe until it has been uploaded to the store.
type WorkerCollection struct {
	c               *Collection
	callCoordinator func(request []byte) (response []byte)
	lookups         *lru.Cache[index.DedupKey, *index.Row]
	uploaded        []string
	unreadable      atomic.Int64
}

// Worker returns nil unless the collection was opened with [Options.Home].
func (c *Collection) Worker() *WorkerCollection { return c.worker }

func newWorkerCollection(c *Collection, callCoordinator func([]byte) []byte) *WorkerCollection {
	lookups, _ := lru.New[index.DedupKey, *index.Row](keptLookups) // fails only for a size below 1
	return &WorkerCollection{c: c, callCoordinator: callCoordinator, lookups: lookups}
}

// NotUploaded names the files that are not in the store yet, in the order they will get
// there. All that has been written so far is safe once the last of them is.
func (w *WorkerCollection) NotUploaded() (names []string) { return w.c.writer.Uploader.Pending() }

// Unreadable counts the records that could not be read back. If it grows during a capture, that may have a gap.
func (w *WorkerCollection) Unreadable() int64 { return w.unreadable.Load() }

// Upload moves all that has been written to the store, and delivers a manifest of each file
// for the coordinator's [Collection.Register]. It is for one goroutine at a time.
func (w *WorkerCollection) Upload(ctx context.Context, deliver func(manifest []byte)) error {
	return w.c.writer.Uploader.UploadAll(ctx, func(f index.StoredFile) error {
		manifest, err := w.manifestOf(ctx, f)
		if err != nil {
			return err
		}
		deliver(manifest)
		w.uploaded = append(w.uploaded, f.Name)
		if len(w.uploaded) <= keptUploads {
			return nil
		}
		oldest := w.uploaded[0]
		w.uploaded = w.uploaded[1:]
		return w.c.index.Forget(ctx, oldest)
	})
}

func (w *WorkerCollection) manifestOf(ctx context.Context, f index.StoredFile) ([]byte, error) {
	manifest := uploadManifest{File: f.Name, Size: f.Size, SHA256: f.SHA256}
	for row, err := range w.c.index.Rows(ctx, "WHERE file = ? ORDER BY rowid", f.Name) {
		if err != nil {
			return nil, err
		}
		manifest.Rows = append(manifest.Rows, toWire(row))
	}
	return manifest.encode()
}

func (w *WorkerCollection) askCoordinator(key index.DedupKey) (*index.Row, error) {
	if known, ok := w.lookups.Get(key); ok {
		return known, nil
	}
	request, _ := json.Marshal(key) // strings always encode
	response := w.callCoordinator(request)
	if string(response) == storeUnavailable {
		return nil, fmt.Errorf("asking the coordinator: %w", ErrStore)
	}
	var wire wireRow
	if json.Unmarshal(response, &wire) != nil { // it has no such record, or did not respond
		return nil, nil
	}
	found := wire.row()
	if !key.AllowsFraming(&found) { // a coordinator of the first release does not look
		return nil, nil
	}
	if key.Digest != "" { // a URL's latest response may change
		w.lookups.Add(key, &found)
	}
	return &found, nil
}

// countFailures counts the failures to open or read a block, which may be in the store.
func (w *WorkerCollection) countFailures(b *index.Block, err error) {
	if err != nil {
		w.unreadable.Add(1)
		return
	}
	content := b.Content
	b.Content = readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		if err != nil && err != io.EOF {
			w.unreadable.Add(1)
		}
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
