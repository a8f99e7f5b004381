package tiles

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

type size struct{ Width, Height number }

// An info is an IIIF Image API info.json of any version.
type info struct {
	Context json.RawMessage `json:"@context"`
	OldID   string          `json:"@id"`
	ID      string
	size
	Profile          json.RawMessage
	ExtraFeatures    []string
	PreferredFormats []string
	Sizes            []size
	Tiles            []struct {
		size
		ScaleFactors []number
	}

	// Version 1.
	TileWidth  number   `json:"tile_width"`
	TileHeight number   `json:"tile_height"`
	Factors    []number `json:"scale_factors"`

	version        int
	level0, scales bool   // the server has only ready-made files; it can scale all the same
	file           string // quality and format
}

func readIIIF(text []byte, base *weburl.URL) [][]level {
	var in info
	var typeErr *json.UnmarshalTypeError // a field of the wrong type does not affect the others
	if err := json.Unmarshal(text, &in); err != nil && !errors.As(err, &typeErr) || !in.valid() {
		return nil
	}
	in.Sizes = slices.DeleteFunc(in.Sizes, func(s size) bool { return !s.valid() })
	slices.SortStableFunc(in.Sizes, func(a, b size) int { return cmp.Compare(a.Width, b.Width) })
	in.ID = cmp.Or(in.OldID, in.ID)
	if in.Context == nil || in.ID == "" {
		in.ID = strings.Replace(base.String(), "/info.json", "", 1)
	}
	in.identify()
	var spellings [][]level
	for _, viewer := range []int{6, 4, 2} {
		if levels := in.levels(viewer); levels != nil {
			spellings = append(spellings, levels)
		}
	}
	return spellings
}

func (s size) valid() bool { return valid(int64(s.Width), int64(s.Height)) }

// identify works out the API's version and what the server can do.
func (in *info) identify() {
	context := string(bytes.ReplaceAll(in.Context, []byte(`\`), nil))
	switch {
	case strings.Contains(context, "/image/3/"):
		in.version = 3
	case strings.Contains(context, "/image/2/"):
		in.version = 2
	default:
		in.version = 1
	}

	profile := []json.RawMessage{in.Profile}
	if bytes.HasPrefix(in.Profile, []byte("[")) {
		_ = json.Unmarshal(in.Profile, &profile) // it has been parsed once
	}
	if len(profile) > 0 {
		in.level0 = bytes.Contains(profile[0], []byte("level0"))
	}
	in.scales = !in.level0 ||
		in.version == 2 && len(profile) > 1 && bytes.Contains(profile[1], []byte(`"sizeByW"`)) ||
		in.version == 3 && slices.Contains(in.ExtraFeatures, "sizeByWh")

	quality, format := "default", "jpg"
	if in.version == 1 {
		quality = "native"
	}
	for _, f := range in.PreferredFormats {
		if slices.Contains([]string{"jpg", "jpeg", "png", "webp", "avif"}, strings.ToLower(f)) {
			format = f
			break
		}
	}
	in.file = quality + "." + format
}

// tiling returns the usual tile size, any others by scale factor, and the scale factors.
func (in *info) tiling() (tile size, special map[number]size, factors []number) {
	switch {
	case in.TileWidth > 0 || in.TileHeight > 0:
		return size{cmp.Or(in.TileWidth, in.TileHeight), cmp.Or(in.TileHeight, in.TileWidth)}, nil, in.Factors
	case len(in.Tiles) > 0:
		special = map[number]size{}
		for _, t := range in.Tiles {
			t.Height = cmp.Or(t.Height, t.Width)
			for _, f := range t.ScaleFactors {
				special[f] = t.size
			}
			factors = append(factors, t.ScaleFactors...)
			if len(in.Tiles) == 1 {
				tile = t.size
			}
		}
		return tile, special, factors
	case in.scales: // the viewer chooses
		side := min(in.Width, in.Height)
		for _, usual := range []number{1024, 512, 256} {
			if usual <= side {
				return size{usual, usual}, nil, in.Factors
			}
		}
		return size{side, side}, nil, in.Factors
	}
	return size{}, nil, nil
}
