package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/copal-archive/copal/archive/internal/index"
)

// Register adds a file that a worker has uploaded to the collection, and returns its name.
// Registering it again does nothing. Register and RegisterAll are for one goroutine at a time.
func (c *Collection) Register(ctx context.Context, manifest []byte) (file string, err error) {
	c.writer.Originals.DisableFilter()
	m, err := decodeManifest(manifest)
	if err != nil {
		return "", fmt.Errorf("reading a worker's upload manifest: %w", err)
	}
	held, err := c.index.Locator.StoreHolds(Entry{File: m.File, Length: m.Size})
	if err != nil {
		return "", fmt.Errorf("looking for a worker's file in the store: %w", err)
	}
	if !held {
		return "", fmt.Errorf("a worker has uploaded %s, but it cannot be seen in the store", m.File)
	}
	if err := index.AppendToManifest(c.dir, index.KnownFile{Name: m.File, Size: m.Size, SHA256: m.SHA256}); err != nil {
		return "", err
	}
	known, err := c.index.HasFile(ctx, m.File)
	if err != nil || known {
		return m.File, err
	}
	defer c.onFile(m.File)
	rows := make([]index.Row, len(m.Rows))
	for i, wire := range m.Rows {
		rows[i] = wire.row()
	}
	return m.File, c.index.Add(ctx, rows, map[string]int64{m.File: m.Size})
}

// RegisterAll registers the uploaded files whose manifests were lost, and returns the names of all workers' files in the store.
func (c *Collection) RegisterAll(ctx context.Context) (uploaded map[string]bool, err error) {
	c.writer.Originals.DisableFilter()
	files, err := c.index.Locator.List(ctx)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f index.StoredFile) bool { return !f.FromWorker() })
	marks, err := c.index.Watermarks(ctx)
	if err != nil {
		return nil, err
	}
	uploaded = map[string]bool{}
	for _, f := range files {
		uploaded[f.Name] = true
		if marks[f.Name] == 0 {
			c.onFile(f.Name)
		}
	}
	return uploaded, c.index.IndexNewRecords(ctx, files, c.warnDamaged)
}

// LookupForWorker responds to a request that a worker has sent through [Options.Home], from the files that the worker can read.
func (c *Collection) LookupForWorker(request []byte) (response []byte) {
	var key index.DedupKey
	if json.Unmarshal(request, &key) != nil {
		return nil
	}
	found, err := c.index.FindOwn(key, c.index.Locator.StoreHolds)
	if errors.Is(err, ErrStore) {
		return []byte(storeUnavailable)
	}
	if err != nil {
		c.log.Warn("a worker's lookup failed, so it stores its own copy", "error", err)
	}
	if found == nil {
		return nil
	}
	response, _ = json.Marshal(toWire(found)) // its fields always encode
	return response
}
