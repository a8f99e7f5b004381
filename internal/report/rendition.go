package report

import (
	"errors"
	"fmt"
	"io"

	"github.com/copal-archive/copal/archive"
)

// ErrDamagedRendition means that a screenshot or text is in the index, but its record cannot be read.
var ErrDamagedRendition = errors.New("damaged record")

// ReadRendition returns up to limit bytes of the page's screenshot or text, named as for [archive.Reader.Rendition].
// It returns nil if the page has none. A failure of the index or of the store is not an ErrDamagedRendition.
func ReadRendition(collection *archive.Reader, page *archive.Page, name string, limit int64) ([]byte, error) {
	entry, err := collection.Rendition(page, name)
	if err != nil || entry == nil {
		return nil, err
	}
	content, err := readStart(collection, *entry, limit)
	switch {
	case errors.Is(err, archive.ErrStore):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrDamagedRendition, err)
	}
	return content, nil
}

func readStart(collection *archive.Reader, entry archive.Entry, limit int64) ([]byte, error) {
	block, err := collection.Open(entry)
	if err != nil {
		return nil, err
	}
	defer block.Close()
	return io.ReadAll(io.LimitReader(block, limit))
}
