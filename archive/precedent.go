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

// Latest returns the latest whole answer of 200 to a GET of exactly this URL, here or
// in a collection that this one is deduplicated against. It is nil if there is none that
// can be read now, so that a capture goes on while the store is down.
func (c *Collection) Latest(url string) (*Entry, error) {
	found, err := c.find(precedent{URL: cleanURL(url)})
	if errors.Is(err, ErrStore) {
		c.opts.Log.Debug("an earlier capture cannot be reached, so it is not used", "url", url, "error", err)
		return nil, nil
	}
	if found == nil {
		return nil, err
	}
	return &found.Entry, nil
}

// find returns only what is in a synced file or earlier in the current one, so no revisit can outlive it.
func (c *Collection) find(p precedent) (*row, error) {
	if p.URL == "" {
		c.originalsMu.Lock()
		recent, found := c.originals[p]
		lacking := c.sieve.lacks(p.Digest)
		c.originalsMu.Unlock()
		if found {
			return &recent, nil
		} else if lacking {
			return nil, nil
		}
	}
	found, err := c.index.find(p)
	if found == nil && err == nil && c.outpost != nil {
		return c.outpost.ask(p), nil
	}
	return found, err
}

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
	if p.URL != "" { // traits&64 is isConfirmation
		rows = x.rows(context.Background(), `WHERE key = ? AND url = ? AND ? IN ('', digest) AND method = 'GET' AND status = 200
			AND truncated = '' AND NOT traits&64 ORDER BY time DESC`, keyOf(p.URL), p.URL, p.Digest)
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
