package archive

import (
	"errors"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// Latest returns the latest whole answer of 200 to a GET of exactly this URL, here or
// in a collection that this one is deduplicated against. It is nil if there is none that
// can be read now, so that a capture goes on while the store is down.
func (c *Collection) Latest(url string) (*Entry, error) {
	found, err := c.find(index.DedupKey{URL: warc.CleanURL(url)})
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
func (c *Collection) find(p index.DedupKey) (*index.Row, error) {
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
	found, err := c.index.Find(p)
	if found == nil && err == nil && c.worker != nil {
		return c.worker.askCoordinator(p), nil
	}
	return found, err
}
