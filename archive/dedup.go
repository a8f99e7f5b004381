package archive

import (
	"errors"
	"net/http"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// Latest returns the latest complete 200 response to a GET of exactly this URL, here or in a collection that
// this one is deduplicated against. It is nil if there is none. If a store cannot be reached, the error wraps [ErrStore].
func (c *Collection) Latest(url string) (*Entry, error) {
	found, err := c.find(index.DedupKey{URL: warc.CleanURL(url)})
	if found == nil {
		return nil, err
	}
	if original, err := c.find(found.DedupKey()); original == nil { // for the revisit that a 304 becomes
		return nil, err
	}
	return &found.Entry, nil
}

// find returns only what is in a synced file or earlier in the current one, so no revisit can outlive it.
func (c *Collection) find(key index.DedupKey) (*index.Row, error) {
	if key.URL == "" {
		if original, certain := c.writer.Originals.Find(key); certain {
			return original, nil
		}
	}
	found, err := c.index.Find(key)
	if found == nil && err == nil && c.worker != nil {
		return c.worker.askCoordinator(key)
	}
	return found, err
}

// deduplicate makes record a revisit, if the collection has its payload.
// The original must have its framing too, since pywb reads the body by the revisit's headers.
func (c *Collection) deduplicate(x Exchange, req *warc.Request, record *warc.Builder, resp *warc.Response) error {
	if !resp.CanDeduplicate() || record.Header.Get("WARC-Truncated") != "" {
		return nil
	}
	key := index.DedupKey{Digest: record.Header.Get("WARC-Payload-Digest"), Coding: resp.Coding(), Framing: index.FramingOf(resp)}
	original, err := c.find(key)
	if errors.Is(err, ErrStore) { // a second copy is safe, and the capture continues
		return nil
	}
	if err == nil && original == nil && c.other != nil && req.Method == http.MethodGet && resp.Status == http.StatusOK {
		return c.other.deduplicate(x, record, resp)
	}
	if original == nil {
		return err
	}
	return record.MakeRevisit(original.Reference(), resp.HeaderSize)
}
