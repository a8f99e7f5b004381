package archive

import (
	"bytes"
	"encoding/gob"

	"github.com/klauspost/compress/snappy"

	"github.com/copal-archive/copal/archive/internal/index"
)

// storeUnavailable is the response to a worker's lookup if the coordinator cannot reach the store.
// It is not JSON, so an older worker takes it for no response.
const storeUnavailable = "store unavailable"

// An uploadManifest describes a file that a worker has uploaded. It has the index rows, so the coordinator need not read the file.
type uploadManifest struct {
	File   string
	Size   int64
	SHA256 string
	Rows   []wireRow
}

// A wireRow is an index row as it is sent between machines. Its field names are part of the protocol.
type wireRow struct {
	Entry      Entry
	ID, Coding string
	Traits     index.Flags
}

func toWire(r *index.Row) wireRow { return wireRow{r.Entry, r.ID, r.Coding, r.Flags} }

func (w wireRow) row() index.Row {
	return index.Row{Entry: w.Entry, ID: w.ID, Coding: w.Coding, Flags: w.Traits}
}

func (m uploadManifest) encode() ([]byte, error) {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(m); err != nil {
		return nil, err
	}
	return snappy.Encode(nil, plain.Bytes()), nil
}

func decodeManifest(encoded []byte) (m uploadManifest, err error) {
	plain, err := snappy.Decode(nil, encoded)
	if err != nil {
		return m, err
	}
	err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&m)
	return m, err
}
