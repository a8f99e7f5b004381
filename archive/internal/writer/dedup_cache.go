package writer

import (
	"hash/maphash"
	"sync"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/internal/storage/bloom"
)

// digestFilterWords makes a filter of 2 MiB. After some millions of digests it only stops saving queries.
const digestFilterWords = 1 << 18

var digestSeed = maphash.MakeSeed()

// Originals finds the records that revisits may refer to, without a query to the index. Its zero value is empty.
type Originals struct {
	mu      sync.Mutex
	pending map[index.DedupKey]index.Row // written, but not yet in the index
	digests *bloom.Filter                // of all originals; nil if some were not added here
}

// EnableFilter is for an empty collection, whose every original this writer will add.
func (o *Originals) EnableFilter() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.digests = bloom.New(digestFilterWords)
}

// DisableFilter must be called before records reach the index in another way.
func (o *Originals) DisableFilter() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.digests = nil
}

// Find returns the original with this key, or nil if there is none. If certain is false, only the index can tell.
func (o *Originals) Find(key index.DedupKey) (original *index.Row, certain bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, framing := range []index.Framing{index.Unchunked, index.Chunked} {
		if row, found := o.pending[index.DedupKey{Digest: key.Digest, Coding: key.Coding, Framing: framing}]; found && key.AllowsFraming(&row) {
			return &row, true
		}
	}
	return nil, o.digests != nil && !o.digests.Has(maphash.String(digestSeed, key.Digest))
}

func (o *Originals) add(row *index.Row) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.pending == nil {
		o.pending = map[index.DedupKey]index.Row{}
	}
	o.pending[pendingKey(row)] = *row
	if o.digests != nil {
		o.digests.Add(maphash.String(digestSeed, row.Digest))
	}
}

func pendingKey(row *index.Row) index.DedupKey {
	return index.DedupKey{Digest: row.Digest, Coding: row.Coding, Framing: row.Framing()}
}

// remove drops rows that are in the index now.
func (o *Originals) remove(rows []index.Row) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, row := range rows {
		if key := pendingKey(&row); row.Has(index.IsOriginal) && o.pending[key].ID == row.ID {
			delete(o.pending, key)
		}
	}
}
