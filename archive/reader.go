package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/copal-archive/copal/archive/internal/external"
	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/internal/storage/store"
	"github.com/copal-archive/copal/internal/sys/tempdir"
)

// A Reader reads archives and changes nothing in them. While a collection's writer
// runs, it sees every record written before WritePage or Sync has returned.
// Its methods may be called concurrently.
type Reader struct {
	indexes  index.Set
	external *external.Index             // the one among them for files outside collections, if any
	tempDir  *tempdir.Dir                // holds an index that is not a collection's own
	lost     atomic.Pointer[lostRecords] // once they have been looked for
}

// Read opens the collection in dir for reading. If it has lost its index, a temporary one is built.
func Read(dir string) (*Reader, error) {
	if _, err := index.ListFiles(dir); err != nil {
		return nil, err
	}
	x, err := index.OpenReadOnly(dir)
	if err != nil {
		return nil, err
	} else if x != nil {
		return &Reader{indexes: []*index.Index{x}}, nil
	}
	r, _, err := readFiles(context.Background(), dir, func(string, error) {})
	return r, err
}

// readFiles returns a reader with an index of its own, and the files that it is made from.
func readFiles(ctx context.Context, dir string, damaged func(string, error)) (r *Reader, files []index.StoredFile, err error) {
	r = &Reader{}
	x, err := r.addTempIndex(dir)
	if err != nil {
		return nil, nil, errors.Join(err, r.Close())
	}
	if files, err = x.Locator.List(ctx); err != nil {
		return nil, nil, errors.Join(err, r.Close())
	}
	if err := x.IndexNewRecords(ctx, files, damaged); err != nil {
		return nil, nil, errors.Join(err, r.Close())
	}
	return r, files, nil
}

// addTempIndex puts the index first, so that of two records of a page, a collection's counts.
func (r *Reader) addTempIndex(dir string) (x *index.Index, err error) {
	if r.tempDir, err = tempdir.New(); err != nil {
		return nil, err
	}
	if x, err = index.Open(dir, r.tempDir.Path); err == nil {
		r.indexes = slices.Insert(r.indexes, 0, x)
	}
	return x, err
}

// Lookup returns the records that share url's SURT key, oldest first: those of any method
// and status, over HTTP and HTTPS, with and without "www.". An asset's key is its URL.
func (r *Reader) Lookup(url string) ([]Entry, error) {
	return r.withoutLost(r.indexes.Entries("WHERE key = ? ORDER BY time, rowid", index.KeyOf(url)))
}

// LookupPath returns the records whose key is that of url without its query, with any
// query or none, oldest first. If limit is positive, it returns no more than that.
func (r *Reader) LookupPath(url string, limit int) ([]Entry, error) {
	key, _, _ := strings.Cut(index.KeyOf(url), "?")
	if limit <= 0 {
		limit = math.MaxInt
	}
	entries, err := r.withoutLost(r.indexes.Entries("WHERE key = ? OR key >= ? AND key < ? LIMIT ?", key, key+"?", key+string('?'+1), limit))
	return entries[:min(limit, len(entries))], err
}

// Entries yields every record that the index has, in no set order. An error is the last thing yielded.
func (r *Reader) Entries(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for _, x := range r.indexes {
			for found, err := range x.Rows(ctx, "") {
				if err != nil {
					yield(Entry{}, err)
					return
				}
				if !x.IsLost(found.Entry) && !yield(found.Entry, nil) {
					return
				}
			}
		}
	}
}

// Saved returns about how many more bytes a collection would take if its revisits were responses.
func (r *Reader) Saved(ctx context.Context) (saved int64, err error) {
	return r.indexes.BytesSaved(ctx)
}

// Size returns the bytes in the WARC files of a collection, wherever they are.
func (r *Reader) Size(ctx context.Context) (int64, error) { return r.indexes.Size(ctx) }

// Open is as [Collection.Open]. Where another tool has stored a body without the
// chunks or the coding that its headers declare, the headers are corrected.
func (r *Reader) Open(e Entry) (io.ReadCloser, error) {
	b, err := r.open(e)
	return describeError(e, b, err)
}

func (r *Reader) open(e Entry) (*index.Block, error) {
	x, err := r.indexes.IndexOf(e)
	if err != nil {
		return nil, err
	}
	if x.Segments != nil {
		return r.external.Open(e)
	}
	return x.OpenResolved(e, x.Find)
}

// Close frees the reader.
func (r *Reader) Close() (err error) {
	for _, x := range r.indexes {
		err = errors.Join(err, x.Close())
	}
	if r.tempDir != nil {
		err = errors.Join(err, r.tempDir.Remove())
	}
	return err
}

// ErrStore is wrapped by an error of [Reader.Open], or of reading what it returns, if the collection's store
// cannot be reached. The record may then be intact: a damaged or missing one gives other errors.
var ErrStore = store.ErrUnavailable

// describeError says which record an error is about.
func describeError(e Entry, b *index.Block, err error) (io.ReadCloser, error) {
	if err != nil {
		return nil, fmt.Errorf("reading the record of %.200s in %s: %w", e.URL, e.File, err)
	}
	return b, nil
}
