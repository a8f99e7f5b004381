package archive

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

const pageVersion = 1

// An Asset is something that Copal made of a page, such as a screenshot, or has fetched by another protocol than HTTP.
type Asset struct {
	URL, PageID, MIME string    // the URL is such as "urn:view:" and the page's
	Time              time.Time // now, if zero
	Body              *io.SectionReader
	IP, Truncated     string // of a file that was fetched by FTP; as in an Exchange
}

// WriteAsset writes a resource record.
func (c *Collection) WriteAsset(a Asset) (Entry, error) {
	return c.whileOpen(a.URL, func() (Entry, error) { return c.writeAsset(a) })
}

func (c *Collection) writeAsset(a Asset) (Entry, error) {
	if a.URL == "" || a.Body == nil {
		return Entry{}, errors.New("an asset needs a URL and a body")
	}
	digest, err := warc.NewDigester(a.Body).Finish()
	if err != nil {
		return Entry{}, err
	}
	r := warc.NewBuilder(warc.TypeResource, a.URL, a.Time)
	r.Add("WARC-Page-ID", a.PageID)
	r.Add("WARC-IP-Address", a.IP)
	r.Add("WARC-Truncated", a.Truncated)
	r.Add("WARC-Payload-Digest", digest)
	r.SetBlock(cmp.Or(a.MIME, "application/octet-stream"), a.Body, digest)
	r.Precompressed = warc.IsPrecompressed(a.MIME)
	return c.writer.Write(index.NewRow(r.Header, nil, nil), r)
}

// WritePage sets p.Version and writes p's record. It returns once that and all
// earlier records are on disk and in the index. It supersedes any page with the same ID and no later Time.
func (c *Collection) WritePage(p *Page) error {
	if p.ID == "" {
		return fmt.Errorf("archiving the page %.200s: it has no ID", p.URL)
	}
	p.Version = pageVersion
	stored := *p
	stored.Replaced = false
	body, err := json.Marshal(stored)
	if err != nil {
		return fmt.Errorf("archiving the page %.200s: %w", p.URL, err)
	}
	a := Asset{URL: warc.PagePrefix + p.URL, PageID: p.ID, MIME: "application/json", Time: p.Time, Body: warc.SectionOf(body)}
	_, err = c.whileOpen(a.URL, func() (Entry, error) {
		if _, err := c.writeAsset(a); err != nil {
			return Entry{}, err
		}
		return Entry{}, c.writer.Sync()
	})
	return err
}

// Page returns the record of the page with this ID as it was written, or nil if there is none.
func (c *Collection) Page(id string) (*Page, error) { return pageByID(c.index, id) }
