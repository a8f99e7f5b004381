package archive

import (
	"errors"
	"net/http"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// notModifiedPrefix starts the URL of a 304's own record. Under the page's URL, indexers would let it hide the page.
const notModifiedPrefix = "urn:not-modified:"

// restateNotModified returns the revisit that stands for a 304, which has the headers of the response that
// it confirms, and a metadata record with its own bytes. Replay tools would serve a revisit that says 304 empty.
func (c *Collection) restateNotModified(x Exchange, said *warc.Response) (revisit, own *warc.Builder, resp *warc.Response, err error) {
	block, err := c.index.OpenResolved(*x.NotModified, c.find)
	if err != nil {
		return nil, nil, nil, err
	}
	resp, err = warc.ReadResponse(block, http.MethodGet)
	if err := errors.Join(err, block.Close()); err != nil {
		return nil, nil, nil, err
	}
	original, err := c.find(index.DedupKey{Digest: x.NotModified.Digest, Coding: resp.Coding(), Framing: index.FramingOf(resp)})
	if err != nil {
		return nil, nil, nil, err
	}
	if original == nil {
		return nil, nil, nil, warc.ErrNoOriginal
	}
	resp.Header = resp.Header.Without("Set-Cookie")
	for _, name := range []string{"Date", "ETag", "Expires", "Cache-Control"} { // as a cache would, by RFC 9111
		if value := said.Header.Get(name); value != "" {
			resp.Header = resp.Header.With(name, value)
		}
	}
	head := warc.SectionOf(resp.FormatHeaders(resp.Header))
	if revisit, err = x.newResponseRecord(); err != nil {
		return nil, nil, nil, err
	}
	revisit.Add("WARC-Payload-Digest", original.Digest)
	revisit.Add(warc.ConfirmedField, "304")
	revisit.Block = head
	if err := revisit.MakeRevisit(original.Reference(), head.Size()); err != nil {
		return nil, nil, nil, err
	}
	digest, err := warc.NewDigester(x.Response).Finish()
	own = warc.NewBuilder(warc.TypeMetadata, notModifiedPrefix+x.URL, x.Time)
	own.Add("WARC-Page-ID", x.PageID)
	own.Add("WARC-Concurrent-To", revisit.ID())
	own.SetBlock("message/http", x.Response, digest)
	return revisit, own, resp, err
}
