package qa

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"testing"
)

func TestTextSimilarity(t *testing.T) {
	for _, c := range []struct {
		captured, replayed string
		want               float64
	}{
		{"a b c", "c\n b a and more", 1},
		{"a a b b", "a b", 0.5},
		{"a b c", "a b", 0.666},
		{"a", "", 0},
		{"", "a", 1},
	} {
		if got := textSimilarity(c.captured, c.replayed); got != c.want {
			t.Errorf("%q replayed as %q: got %v, want %v", c.captured, c.replayed, got, c.want)
		}
	}
}

// screenshot returns a white image of 100 rows, whose first rows have another shade.
func screenshot(t *testing.T, rows int, shade uint8) *image.RGBA {
	t.Helper()
	full := image.NewRGBA(image.Rect(0, 0, comparedWidth, 100))
	draw.Draw(full, full.Bounds(), image.White, image.Point{}, draw.Src)
	draw.Draw(full, image.Rect(0, 0, comparedWidth, rows), image.NewUniform(color.Gray{Y: shade}), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	check(t, png.Encode(&encoded, full))
	return scaleDown(encoded.Bytes())
}

func TestImageSimilarityIgnoresSmallChangesOfColour(t *testing.T) {
	white := screenshot(t, 0, 0)
	if got := imageSimilarity(white, screenshot(t, 100, 250)); got != 1 {
		t.Errorf("slightly darker: got %v, want 1", got)
	}
	if got := imageSimilarity(white, screenshot(t, 25, 0)); got != 0.75 {
		t.Errorf("a quarter is black: got %v, want 0.75", got)
	}
	if scaleDown([]byte("not an image")) != nil {
		t.Error("text was decoded as an image")
	}
}
