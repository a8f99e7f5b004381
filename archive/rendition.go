package archive

import (
	"time"

	"github.com/copal-archive/copal/archive/internal/warc"
)

// renditionWindow is how far from its page's time a record without a page ID may be.
const renditionWindow = 10 * time.Minute

// Rendition returns the newest record urn:NAME:URL of this capture of the page, or nil if there is none.
// The name is such as "view", "thumbnail" or "text". Other tools may write no page ID in
// these records. Of those, the one nearest to the page's time is returned, within ten minutes.
func (r *Reader) Rendition(page *Page, name string) (*Entry, error) {
	entries, err := r.Lookup("urn:" + name + ":" + page.URL)
	if err != nil {
		return nil, err
	}
	var nearest *Entry
	limit := renditionWindow
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		if e.PageID != "" {
			if e.PageID == warc.OneLine(page.ID) {
				return e, nil
			}
			continue
		}
		if distance := e.Time.Sub(page.Time).Abs(); distance < limit {
			nearest, limit = e, distance
		}
	}
	return nearest, nil
}
