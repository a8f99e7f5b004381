package tiles

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const tilesPerGroup = 256

func readZoomify(text []byte, _ *weburl.URL) [][]level {
	root, err := parseXML(text)
	width, height := int64(numberAttr(root, "WIDTH")), int64(numberAttr(root, "HEIGHT"))
	tile := int64(cmp.Or(numberAttr(root, "TILESIZE"), 256))
	if err != nil || !valid(width, height, tile) {
		return nil
	}
	var levels []level
	for ; ; width, height = width/2, height/2 {
		levels = append(levels, level{columns: divide(width, tile), rows: divide(height, tile)})
		if max(width, height) <= tile {
			break
		}
	}
	slices.Reverse(levels)
	var count int64
	for z, l := range levels {
		before := count // folders are filled in order, across levels
		levels[z].ref = func(x, y int64) string {
			return fmt.Sprintf("TileGroup%d/%d-%d-%d.jpg", (before+y*l.columns+x)/tilesPerGroup, z, x, y)
		}
		count += l.columns * l.rows
	}
	return [][]level{levels}
}
