package report

import (
	"encoding/base64"
	"errors"
	"html/template"

	"github.com/copal-archive/copal/archive"
)

const maxThumbnailBytes = 256 << 10

// records finds what the archive holds about a card beyond its page.
type records struct{ collection *archive.Reader }

// numberVersion counts in the index, so versions that have no card count too.
func (r records) numberVersion(c *card) error {
	entries, err := r.collection.Lookup("urn:pageinfo:" + c.fullURL)
	if err != nil {
		return err
	}
	seen := map[string]bool{} // a page's record may have been written again
	for _, entry := range entries {
		if !seen[entry.PageID] {
			seen[entry.PageID] = true
			c.Versions++
			if entry.PageID == c.pageID {
				c.Version = c.Versions
			}
		}
	}
	return nil
}

// thumbnail returns a data URL, or "" if there is no usable image. A damaged one must not prevent the report.
func (r records) thumbnail(c *card) (template.URL, error) {
	page := &archive.Page{ID: c.pageID, URL: c.fullURL, Time: c.Time}
	image, err := ReadRendition(r.collection, page, "thumbnail", maxThumbnailBytes+1)
	if err != nil && !errors.Is(err, ErrDamagedRendition) {
		return "", err
	}
	if len(image) == 0 || len(image) > maxThumbnailBytes {
		return "", nil
	}
	return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(image)), nil
}
