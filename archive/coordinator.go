package archive

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/klauspost/compress/snappy"

	"github.com/copal-archive/copal/archive/internal/index"
)

// A uploadManifest tells of a file that an outpost has shipped. It has the index rows, so that its home need not read the file.
type uploadManifest struct {
	File string
	Size int64
	Rows []wireRow
}

type wireRow struct {
	Entry      Entry
	ID, Coding string
	Traits     index.Flags
}

func toWire(r *index.Row) wireRow { return wireRow{r.Entry, r.ID, r.Coding, r.Flags} }

func (w wireRow) row() index.Row {
	return index.Row{Entry: w.Entry, ID: w.ID, Coding: w.Coding, Flags: w.Traits}
}

func (r uploadManifest) pack() ([]byte, error) {
	var plain bytes.Buffer
	err := gob.NewEncoder(&plain).Encode(r)
	return snappy.Encode(nil, plain.Bytes()), err
}

// Register makes a file that an outpost has shipped part of the collection, and returns its name.
// Adopting it again does nothing. Register and RegisterAll are for one goroutine at a time.
func (c *Collection) Register(ctx context.Context, packed []byte) (file string, err error) {
	c.dropSieve()
	var r uploadManifest
	plain, err := snappy.Decode(nil, packed)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&r)
	}
	if err != nil {
		return "", fmt.Errorf("reading a worker's receipt: %w", err)
	}
	held, err := c.index.Locator.StoreHolds(Entry{File: r.File, Length: r.Size})
	if err != nil {
		return "", fmt.Errorf("looking for a worker's file in the store: %w", err)
	}
	if !held {
		return "", fmt.Errorf("a worker has shipped %s, but it cannot be seen in the store", r.File)
	}
	var known bool
	if err := c.index.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM archive_files WHERE name = ?)", r.File).Scan(&known); err != nil || known {
		return r.File, index.WrapError(err)
	}
	rows := make([]index.Row, len(r.Rows))
	for i, portable := range r.Rows {
		rows[i] = portable.row()
	}
	return r.File, c.index.Add(ctx, rows, map[string]int64{r.File: r.Size})
}

// RegisterAll adopts the shipped files whose receipts have gone astray, and returns the names of all that are in the store.
func (c *Collection) RegisterAll(ctx context.Context) (shipped map[string]bool, err error) {
	c.dropSieve()
	files, err := c.index.Locator.List(ctx)
	if err != nil {
		return nil, err
	}
	files, shipped = slices.DeleteFunc(files, func(f index.StoredFile) bool { return !f.FromWorker() }), map[string]bool{}
	for _, f := range files {
		shipped[f.Name] = true
	}
	return shipped, c.index.IndexNewRecords(ctx, files, c.warnDamaged)
}

// LookupForWorker answers what an outpost has asked its Home, from the files that the outpost can read.
func (c *Collection) LookupForWorker(question []byte) (answer []byte) {
	var p index.DedupKey
	if json.Unmarshal(question, &p) != nil {
		return nil
	}
	if found, _ := c.index.FindOwn(p, c.index.Locator.StoreHolds); found != nil { // without an answer, the outpost stores its own copy
		answer, _ = json.Marshal(toWire(found))
	}
	return answer
}
