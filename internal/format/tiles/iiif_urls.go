package tiles

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// levels lays the image out as the given major version of OpenSeadragon does.
func (in *info) levels(viewer int) (levels []level) {
	tile, special, factors := in.tiling()
	if !tile.valid() && special == nil {
		whole := *in    // no tiles, only whole images
		if viewer < 6 { // these forget version 1's word for it
			whole.file = strings.Replace(in.file, "native", "default", 1)
		}
		for _, s := range in.Sizes {
			levels = append(levels, level{1, 1, func(_, _ int64) string {
				return whole.url("full", formatSize(s, in.version == 3))
			}})
		}
		return levels
	}
	// With no scale factors, the viewer counts levels by the natural logarithm.
	depth := math.Log(float64(max(in.Width, in.Height)))
	if len(factors) > 0 {
		depth = math.Log2(float64(max(slices.Max(factors), 1)))
	} else if viewer == 2 {
		depth = math.Ceil(depth)
	}
	top := int(math.Round(depth))
	stated := in.levelSizes(viewer, top, factors)
	for z := 0; z <= top; z++ {
		g := grid{info: in, viewer: viewer, factor: 1 << (top - z), tile: tile}
		if s, ok := special[g.factor]; ok {
			g.tile = s
		}
		if !g.tile.valid() {
			continue
		}
		g.scaled = in.over(size{g.factor, g.factor})
		if stated != nil {
			g.scaled = stated[z]
		}
		count := g.scaled.over(g.tile)
		// A stated size must not put tiles outside the image.
		inside := in.over(size{g.tile.Width * g.factor, g.tile.Height * g.factor})
		levels = append(levels, level{int64(min(count.Width, inside.Width)), int64(min(count.Height, inside.Height)), g.ref})
	}
	return levels
}

// levelSizes returns the stated sizes if the viewer takes them for its levels'. They may be rounded
// down, where it would round up.
func (in *info) levelSizes(viewer, top int, factors []number) []size {
	sizes := slices.Clone(in.Sizes)
	if viewer == 2 || len(sizes) == 0 {
		return nil
	}
	largest := sizes[len(sizes)-1]
	if viewer == 4 && len(sizes) == top || viewer == 6 && largest.Width < in.Width && largest.Height < in.Height {
		sizes = append(sizes, in.size)
	}
	if len(sizes) != top+1 {
		return nil
	}
	if viewer == 6 && len(factors) == len(sizes) {
		ratio := func(a, b number) number { return (2*a + b) / (2 * b) }
		for z, s := range sizes {
			if f := factors[top-z]; ratio(in.Width, s.Width) != f || ratio(in.Height, s.Height) != f {
				return nil
			}
		}
	}
	return sizes
}

// over divides each side, rounding up.
func (s size) over(t size) size {
	return size{number(divide(int64(s.Width), int64(t.Width))), number(divide(int64(s.Height), int64(t.Height)))}
}

// A grid is one level of an IIIF image.
type grid struct {
	*info
	viewer       int
	factor       number
	tile, scaled size
}

func (g grid) ref(column, row int64) string {
	if g.scaled.Width < g.tile.Width && g.scaled.Height < g.tile.Height {
		return g.url("full", g.sizeParameter(g.scaled, false))
	}
	x, y := number(column)*g.tile.Width, number(row)*g.tile.Height
	out := size{min(g.tile.Width, g.scaled.Width-x), min(g.tile.Height, g.scaled.Height-y)}
	x, y = x*g.factor, y*g.factor
	part := size{min(g.tile.Width*g.factor, g.Width-x), min(g.tile.Height*g.factor, g.Height-y)}
	region := "full"
	if part != g.size {
		region = fmt.Sprintf("%d,%d,%d,%d", x, y, part.Width, part.Height)
	}
	return g.url(region, g.sizeParameter(out, g.viewer == 6 && !g.level0))
}

func (g grid) sizeParameter(s size, withHeight bool) string {
	switch unscaled := g.version == 2 && s.Width == g.Width; {
	case g.version == 3 && s == g.size, unscaled && g.viewer == 2:
		return "max"
	case unscaled:
		return "full"
	}
	return formatSize(s, withHeight || g.version == 3)
}

func formatSize(s size, withHeight bool) string {
	if withHeight {
		return fmt.Sprintf("%d,%d", s.Width, s.Height)
	}
	return fmt.Sprintf("%d,", s.Width)
}

func (in *info) url(region, size string) string {
	return in.ID + "/" + region + "/" + size + "/0/" + in.file
}
