package tiles

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/bits"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/internal/format/xmlscan"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxRects bounds the overlap between a sparse image's rectangles. With more, it is taken as full.
const maxRects = 64

type deepZoom struct {
	URL      string
	Format   string
	TileSize number
	Size     rect
	Rects    []displayRect `json:"DisplayRect"`
}

// A displayRect is a part of a sparse image that has tiles.
type displayRect struct {
	MinLevel, MaxLevel number
	Rect               rect
}

type rect struct {
	X, Y, Width, Height number
	MinLevel, MaxLevel  number // JSON has them here
}

func parseDeepZoomXML(text []byte) (deepZoom, error) {
	root, err := parseXML(text)
	if err != nil {
		return deepZoom{}, err
	}
	d := deepZoom{URL: root.Attr("Url"), Format: root.Attr("Format"), TileSize: numberAttr(root, "TileSize")}
	d.Size = rectOf(root.First("Size"))
	for _, e := range root.First("DisplayRects").All("DisplayRect") {
		d.Rects = append(d.Rects, displayRect{numberAttr(e, "MinLevel"), numberAttr(e, "MaxLevel"), rectOf(e.First("Rect"))})
	}
	return d, nil
}

func rectOf(e *xmlscan.Element) rect {
	return rect{X: numberAttr(e, "X"), Y: numberAttr(e, "Y"), Width: numberAttr(e, "Width"), Height: numberAttr(e, "Height")}
}

// Only the script form may leave keys bare or use single quotes.
var bareKey = regexp.MustCompile(`([{,]\s*)(\w+)\s*:`)

func parseDeepZoom(text []byte) (d deepZoom, err error) {
	if text[0] == '<' {
		return parseDeepZoomXML(text)
	}
	object := text[bytes.IndexByte(text, '{'):]
	into := struct{ Image *deepZoom }{&d}
	if err = json.NewDecoder(bytes.NewReader(object)).Decode(&into); err != nil {
		object = bareKey.ReplaceAll(bytes.ReplaceAll(object, []byte("'"), []byte(`"`)), []byte(`$1"$2":`))
		err = json.NewDecoder(bytes.NewReader(object)).Decode(&into)
	}
	return d, err
}

func readDeepZoom(text []byte, base *weburl.URL) [][]level {
	d, err := parseDeepZoom(text)
	width, height, tile := int64(d.Size.Width), int64(d.Size.Height), int64(d.TileSize)
	if err != nil || !valid(width, height, tile) || d.Format == "" {
		return nil
	}
	folder, query := d.URL, ""
	if folder == "" {
		folder, query = tileFolder(base)
	}
	var levels []level
	top := bits.Len64(uint64(max(width, height) - 1)) // level 0 is one pixel
	for z := 0; z <= top; z++ {
		span := tile << (top - z) // of a tile, in the image's pixels
		for _, r := range d.parts(number(z)) {
			left, upper := int64(r.X)/span, int64(r.Y)/span
			columns := divide(min(int64(r.X+r.Width), width), span) - left
			rows := divide(min(int64(r.Y+r.Height), height), span) - upper
			levels = append(levels, level{max(columns, 0), max(rows, 0), func(x, y int64) string {
				return fmt.Sprintf("%s%d/%d_%d.%s%s", folder, z, left+x, upper+y, d.Format, query)
			}})
		}
	}
	return [][]level{levels}
}

// parts returns where level z has tiles.
func (d deepZoom) parts(z number) (parts []rect) {
	for _, r := range d.Rects {
		if max(r.MinLevel, r.Rect.MinLevel) <= z && z <= max(r.MaxLevel, r.Rect.MaxLevel) {
			parts = append(parts, r.Rect)
		}
	}
	if len(parts) == 0 || len(parts) > maxRects {
		return []rect{{Width: d.Size.Width, Height: d.Size.Height}}
	}
	return parts
}

// tileFolder derives the tiles' place from the descriptor's. Their URLs keep its query only after a
// known extension.
func tileFolder(base *weburl.URL) (folder, query string) {
	whole := strings.TrimSuffix(base.String(), "/")
	cut := strings.LastIndexByte(whole, '/') + 1 // even a slash in the query
	name := whole[cut:]
	if at := descriptorExt.FindStringIndex(name); at != nil && at[0] > 0 {
		name = name[:at[0]]
	}
	if queryAfterExt.MatchString(base.Target) {
		query = "?" + base.Query()
	}
	return whole[:cut] + name + "_files/", query
}

var (
	descriptorExt = regexp.MustCompile(`\.(?:dzi|xml|js|)(?:\?|$)`)
	queryAfterExt = regexp.MustCompile(`\.(?:dzi|xml|js)\?`)
)
