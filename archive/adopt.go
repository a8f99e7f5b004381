package archive

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/klauspost/compress/snappy"
)

// A receipt tells of a file that an outpost has shipped. It has the index rows, so that its home need not read the file.
type receipt struct {
	File string
	Size int64
	Rows []portableRow
}

type portableRow struct {
	Entry      Entry
	ID, Coding string
	Traits     trait
}

func (r *row) portable() portableRow { return portableRow{r.Entry, r.id, r.coding, r.traits} }

func (p portableRow) row() row { return row{p.Entry, p.ID, p.Coding, p.Traits} }

func (r receipt) pack() ([]byte, error) {
	var plain bytes.Buffer
	err := gob.NewEncoder(&plain).Encode(r)
	return snappy.Encode(nil, plain.Bytes()), err
}

// Adopt makes a file that an outpost has shipped part of the collection, and returns its name.
// Adopting it again does nothing. Adopt and AdoptAll are for one goroutine at a time.
func (c *Collection) Adopt(ctx context.Context, packed []byte) (file string, err error) {
	c.dropSieve()
	var r receipt
	plain, err := snappy.Decode(nil, packed)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&r)
	}
	if err != nil {
		return "", fmt.Errorf("reading a worker's receipt: %w", err)
	}
	held, err := c.index.shelf.storeHolds(Entry{File: r.File, Length: r.Size})
	if err != nil {
		return "", fmt.Errorf("looking for a worker's file in the store: %w", err)
	}
	if !held {
		return "", fmt.Errorf("a worker has shipped %s, but it cannot be seen in the store", r.File)
	}
	var known bool
	if err := c.index.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM archive_files WHERE name = ?)", r.File).Scan(&known); err != nil || known {
		return r.File, indexError(err)
	}
	rows := make([]row, len(r.Rows))
	for i, portable := range r.Rows {
		rows[i] = portable.row()
	}
	return r.File, c.index.add(ctx, rows, map[string]int64{r.File: r.Size})
}

// AdoptAll adopts the shipped files whose receipts have gone astray, and returns the names of all that are in the store.
func (c *Collection) AdoptAll(ctx context.Context) (shipped map[string]bool, err error) {
	c.dropSieve()
	files, err := c.index.shelf.list(ctx)
	if err != nil {
		return nil, err
	}
	files, shipped = slices.DeleteFunc(files, func(f storedFile) bool { return !f.shipped() }), map[string]bool{}
	for _, f := range files {
		shipped[f.name] = true
	}
	return shipped, c.index.catchUp(ctx, files, c.passOver)
}

// Answer answers what an outpost has asked its Home, from the files that the outpost can read.
func (c *Collection) Answer(question []byte) (answer []byte) {
	var p precedent
	if json.Unmarshal(question, &p) != nil {
		return nil
	}
	if found, _ := c.index.findOwn(p, c.index.shelf.storeHolds); found != nil { // without an answer, the outpost stores its own copy
		answer, _ = json.Marshal(found.portable())
	}
	return answer
}
