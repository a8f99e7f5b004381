package archive

import (
	"context"
	"errors"
)

// A precedent describes an earlier record that a new one may rest on.
type precedent struct {
	URL    string // if set, the latest whole answer from it is wanted; if not, an original
	Digest string // with a URL, it may be left out
	Coding string // of an original
}

// A finder returns the record that fits, or nil.
type finder func(precedent) (*row, error)

// find looks in x, and then in its sources.
func (x *index) find(p precedent) (*row, error) {
	found, err := x.findOwn(p, x.shelf.holds)
	if found != nil || err != nil && !errors.Is(err, ErrStore) {
		return found, err
	}
	outage := err
	for _, source := range x.sources {
		found, err := source.find(p)
		if errors.Is(err, ErrStore) {
			outage = err
		} else if found != nil || err != nil {
			return found, err
		}
	}
	return nil, outage
}

func (x *index) findOwn(p precedent, isThere func(Entry) (bool, error)) (*row, error) {
	rows := scanStatement(x.selectOriginal, p.Digest, p.Coding)
	if p.URL != "" {
		rows = x.rows(context.Background(), `WHERE key = ? AND url = ? AND ? IN ('', digest) AND method = 'GET' AND status = 200
			AND truncated = '' AND NOT `+index__SQLIsNotModified+` ORDER BY time DESC`, keyOf(p.URL), p.URL, p.Digest)
	}
	var outage error
	for r, err := range rows {
		if err != nil {
			return nil, err
		}
		there, err := isThere(r.Entry)
		if there {
			return r, nil
		}
		if err != nil {
			outage = err
		}
	}
	return nil, outage
}

func (r *row) payload() precedent { return precedent{Digest: r.Digest, Coding: r.coding} }
