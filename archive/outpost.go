package archive

import (
	"context"
	"encoding/json"
	"io"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// keptShipments is how many files an outpost remembers, for the time until its home has adopted them.
	keptShipments = 16
	keptAnswers   = 10_000
)

// An Outpost is a worker's part of a collection that lies on another machine, its home.
// Nothing in it is safe until it has been shipped to the store.
type Outpost struct {
	c          *Collection
	answers    *lru.Cache[precedent, *row]
	shipped    []string
	unreadable atomic.Int64
}

// Outpost returns nil unless the collection was opened with a Home.
func (c *Collection) Outpost() *Outpost { return c.outpost }

func newOutpost(c *Collection) *Outpost {
	answers, _ := lru.New[precedent, *row](keptAnswers) // fails only for a size below 1
	return &Outpost{c: c, answers: answers}
}

// Unshipped names the files that are not in the store yet, in the order they will get
// there. All that has been written so far is safe once the last of them is.
func (o *Outpost) Unshipped() (names []string) {
	o.c.mu.Lock()
	defer o.c.mu.Unlock()
	for _, f := range o.c.finished {
		names = append(names, f.name)
	}
	if o.c.current != nil {
		names = append(names, o.c.current.name)
	}
	return names
}

// Unreadable counts the records that could not be read back. If it grows during a capture, that may have a gap.
func (o *Outpost) Unreadable() int64 { return o.unreadable.Load() }

// Ship moves all that has been written to the store, and gives a receipt for each
// file, which is for the home's [Collection.Adopt]. It is for one goroutine at a time.
func (o *Outpost) Ship(ctx context.Context, deliver func(receipt []byte)) error {
	o.c.mu.Lock()
	err := o.c.finishFile()
	o.c.mu.Unlock()
	if err != nil {
		return err
	}
	return o.c.moveFinished(ctx, func(f storedFile) error {
		r := receipt{File: f.name, Size: f.size}
		for found, err := range o.c.index.rows(ctx, "WHERE file = ? ORDER BY rowid", f.name) {
			if err != nil {
				return err
			}
			r.Rows = append(r.Rows, found.portable())
		}
		packed, err := r.pack()
		if err != nil {
			return err
		}
		deliver(packed)
		if o.shipped = append(o.shipped, f.name); len(o.shipped) > keptShipments {
			err, o.shipped = o.c.index.forget(ctx, o.shipped[0]), o.shipped[1:]
		}
		return err
	})
}

func (o *Outpost) ask(p precedent) *row {
	if known, ok := o.answers.Get(p); ok {
		return known
	}
	question, _ := json.Marshal(p) // strings always encode
	var answer portableRow
	if json.Unmarshal(o.c.opts.Home(question), &answer) != nil {
		return nil
	}
	found := answer.row()
	if p.Digest != "" { // a URL's latest may change
		o.answers.Add(p, &found)
	}
	return &found
}

// watch counts the failures of a block, which may lie in the store.
func (o *Outpost) watch(b *block, err error) {
	if err != nil {
		o.unreadable.Add(1)
		return
	}
	content := b.content
	b.content = readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		if err != nil && err != io.EOF {
			o.unreadable.Add(1)
		}
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
