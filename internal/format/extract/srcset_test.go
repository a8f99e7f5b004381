package extract

import (
	"slices"
	"testing"
)

func TestSrcset(t *testing.T) {
	for in, want := range map[string][]string{
		"a 320w,\n b 800w 600h":    {"a", "b"},
		"a 2x,crop,b 1.5x":         {"a", "crop,b"},
		",a,, b,":                  {"a", "b"},
		"data:image/gif,AA 1x, b":  {"data:image/gif,AA", "b"},
		"my file.png 2x, b 100, c": {"c"},
		"a future(1, 2), b .5x":    {"b"},
		" ":                        nil,
	} {
		if got := slices.Collect(srcsetURLs(in)); !slices.Equal(got, want) {
			t.Errorf("%q: %q; want %q", in, got, want)
		}
	}
}
