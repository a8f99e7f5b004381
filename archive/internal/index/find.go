package index

import (
	"context"
	"errors"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/storage/store"
)

// A DedupKey describes an earlier record that a new one may refer to.
type DedupKey struct {
	URL    string // if set, the latest complete response from it is wanted; if not, an original
	Digest string // with a URL, it may be left out
	Coding string // of an original

	Framing Framing `json:",omitempty"` // likewise, or any if it is empty
}

// A Framing says whether a body is stored in chunks.
type Framing string

const (
	Chunked   Framing = "chunked"
	Unchunked Framing = "unchunked"
)

func FramingOf(resp *warc.Response) Framing {
	if resp.BodyFraming == http1.Chunked {
		return Chunked
	}
	return Unchunked
}

func (r *Row) Framing() Framing {
	if r.Has(IsChunked) {
		return Chunked
	}
	return Unchunked
}

func (k DedupKey) AllowsFraming(r *Row) bool { return k.Framing == "" || k.Framing == r.Framing() }

// A Finder returns the record that fits, or nil.
type Finder func(DedupKey) (*Row, error)

// Find looks in x, and then in its sources.
func (x *Index) Find(key DedupKey) (*Row, error) {
	found, err := x.FindOwn(key, x.Locator.Holds)
	if found != nil || err != nil && !errors.Is(err, store.ErrUnavailable) {
		return found, err
	}
	outage := err
	for _, source := range x.Sources {
		found, err := source.Find(key)
		if errors.Is(err, store.ErrUnavailable) {
			outage = err
		} else if found != nil || err != nil {
			return found, err
		}
	}
	return nil, outage
}

// FindOwn looks in x alone, and skips records that are gone or damaged. If it finds none, it returns any error of exists.
func (x *Index) FindOwn(key DedupKey, exists func(Entry) (bool, error)) (*Row, error) {
	rows := scanStatement(x.selectOriginal, key.Digest, key.Coding)
	if key.URL != "" {
		rows = x.Rows(context.Background(), `WHERE key = ? AND url = ? AND ? IN ('', digest) AND method = 'GET' AND status = 200
			AND truncated = '' AND NOT `+SQLIsNotModified+` ORDER BY time DESC`, KeyOf(key.URL), key.URL, key.Digest)
	}
	var outage error
	for r, err := range rows {
		if err != nil {
			return nil, err
		}
		if !key.AllowsFraming(r) {
			continue
		}
		found, err := exists(r.Entry)
		if found && x.isIntact(r.Entry) {
			return r, nil
		}
		if err != nil {
			outage = err
		}
	}
	return nil, outage
}

func (r *Row) DedupKey() DedupKey { return DedupKey{Digest: r.Digest, Coding: r.Coding} }
