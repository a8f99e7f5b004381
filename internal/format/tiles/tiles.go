// Package tiles lists the tiles of a zoomable image from its Deep Zoom, IIIF or Zoomify descriptor.
// Replay finds a tile only under the URL that the viewer asks for, so they are spelt as
// OpenSeadragon spells them.
package tiles

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/copal-archive/copal/internal/format/xmlscan"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const maxDescriptor = 1 << 20

// ErrNoPyramid reports a body that describes no zoomable image.
var ErrNoPyramid = errors.New("not a Deep Zoom, IIIF or Zoomify descriptor")

// A Pyramid is a zoomable image's tiles.
type Pyramid struct {
	Tiles []*weburl.URL // coarsest level first, up to the limit
	Total int           // how many there are in all
}

const xmlProlog = `(?s)^(?:<\?.*?\?>|<!--.*?-->|\s)*`

var (
	deepZoomXML  = regexp.MustCompile(xmlProlog + `<(?:\w+:)?Image\s[^>]*\bTileSize\s*=`)
	deepZoomJSON = regexp.MustCompile(`(?s)^(?:[\w$.]+\s*\(\s*)?\{\s*["']?Image["']?\s*:\s*\{.*\bTileSize\b`)
	zoomifyXML   = regexp.MustCompile(xmlProlog + `<(?i:IMAGE_PROPERTIES)\s`)
	iiifJSON     = regexp.MustCompile(`(?s)^\{.*(?:iiif\.io\\?/api\\?/image|library\.stanford\.edu\\?/iiif\\?/image-api)`)
	// A Presentation manifest names the Image API too, in its images' services.
	iiifManifest = regexp.MustCompile(`(?:iiif\.io\\?/api\\?/presentation|shared-canvas\.org)`)
)

// Is reports whether a body's first bytes, of which 2 KiB suffice, look like a descriptor.
func Is(start []byte) bool { return reader(xmlscan.Trim(start)) != nil }

// reader picks a descriptor's format. A format gives the levels once for each way that viewers spell them.
func reader(text []byte) func([]byte, *weburl.URL) [][]level {
	switch start := text[:min(len(text), 4<<10)]; {
	case deepZoomXML.Match(start), deepZoomJSON.Match(start):
		return readDeepZoom
	case zoomifyXML.Match(start):
		return readZoomify
	case iiifJSON.Match(start) && !iiifManifest.Match(start):
		return readIIIF
	}
	return nil
}

// Read lists up to limit tiles of the descriptor at base. Versions of OpenSeadragon spell IIIF tiles
// differently: it takes the spelling of which asked knows the most or, if that is nil, version 6's.
func Read(r io.Reader, base *weburl.URL, limit int, asked func(*weburl.URL) bool) (*Pyramid, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxDescriptor+1))
	if err != nil {
		return nil, fmt.Errorf("reading an image descriptor: %w", err)
	}
	text := xmlscan.Trim(body)
	read := reader(text)
	if read == nil || len(body) > maxDescriptor {
		return nil, ErrNoPyramid
	}
	var best *Pyramid
	most := -1
	for _, levels := range read(text, base) {
		p, err := list(levels, base, limit)
		if err != nil || asked == nil {
			return p, err
		}
		known := 0
		for _, u := range p.Tiles {
			if asked(u) {
				known++
			}
		}
		if known > most {
			best, most = p, known
		}
	}
	if best == nil {
		return nil, ErrNoPyramid
	}
	return best, nil
}
