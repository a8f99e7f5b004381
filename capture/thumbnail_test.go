package capture

import (
	"image"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"
)

func TestHalvingAgreesWithTheGeneralScaler(t *testing.T) {
	full := image.NewRGBA(image.Rect(0, 0, 2*thumbnailWidth, 2*thumbnailHeight))
	_, _ = rand.NewChaCha8([32]byte{}).Read(full.Pix)
	got, want := image.NewRGBA(image.Rect(0, 0, thumbnailWidth, thumbnailHeight)),
		image.NewRGBA(image.Rect(0, 0, thumbnailWidth, thumbnailHeight))
	halve(got, full)
	draw.ApproxBiLinear.Scale(want, want.Bounds(), full, full.Bounds(), draw.Src, nil)
	for i := range got.Pix {
		if max(got.Pix[i], want.Pix[i])-min(got.Pix[i], want.Pix[i]) > 1 {
			t.Fatalf("byte %d is %d, want %d", i, got.Pix[i], want.Pix[i])
		}
	}
}
