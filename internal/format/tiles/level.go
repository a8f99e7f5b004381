package tiles

import (
	"fmt"
	"math"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxSide = 1<<31 - 1 // keeps a pyramid's arithmetic within 64 bits
	maxRef  = 8 << 10   // servers refuse longer URLs
)

// A level is a grid of tiles, or a rectangle of one.
type level struct {
	columns, rows int64
	ref           func(x, y int64) string
}

// list resolves the first tiles, and only counts the rest.
func list(levels []level, base *weburl.URL, limit int) (*Pyramid, error) {
	p := &Pyramid{}
	seen := map[string]bool{}
	for _, l := range levels {
		count := l.columns * l.rows
		for i, n := int64(0), count; i < n && len(p.Tiles) < limit; i++ {
			ref := l.ref(i%l.columns, i/l.columns)
			if seen[ref] { // the levels of a narrow IIIF image can share a URL
				count--
				continue
			}
			seen[ref] = true
			if len(ref) > maxRef {
				return nil, fmt.Errorf("%w: a tile's URL is too long", ErrNoPyramid)
			}
			u, err := base.Resolve(ref)
			if err != nil {
				return nil, fmt.Errorf("%w: %v", ErrNoPyramid, err)
			}
			p.Tiles = append(p.Tiles, u)
		}
		p.Total += int(min(count, int64(math.MaxInt-p.Total)))
	}
	return p, nil
}

// valid reports whether each number can be a length in pixels.
func valid(lengths ...int64) bool {
	for _, n := range lengths {
		if n < 1 || n > maxSide {
			return false
		}
	}
	return true
}

// divide rounds up.
func divide(a, b int64) int64 { return (a + b - 1) / b }
