package capture

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func TestHalvingAgreesWithTheGeneralScaler(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/": `<body style="height: 100vh; background: conic-gradient(red, lime, blue, white, black)">` + fixture.Prose("colours"),
	})
	b := newTestCapturer(t, Options{})
	b.capture(t, site.URL("/"), archive.Complete)
	screenshot := []byte(b.text(t, "urn:view:"+site.URL("/")))

	got := halve(screenshot)
	want, err := scaleTop(screenshot)
	if got == nil || err != nil {
		t.Fatalf("Chrome's screenshot, which begins %q, was not halved (%v)", screenshot[:len(usualHeader)], err)
	}
	for i := range got.Pix {
		if max(got.Pix[i], want.Pix[i])-min(got.Pix[i], want.Pix[i]) > 1 {
			t.Fatalf("byte %d is %d, want %d", i, got.Pix[i], want.Pix[i])
		}
	}
	for _, size := range []int{0, len(usualHeader), len(usualHeader) + 10, len(screenshot) / 2} {
		if _, err := thumbnail(screenshot[:size]); err == nil {
			t.Errorf("the first %d bytes gave a thumbnail", size)
		}
	}
}

func TestAScreenshotWithOtherFiltersGetsItsThumbnail(t *testing.T) {
	white := image.NewRGBA(image.Rect(0, 0, 2*thumbnailWidth, 2*thumbnailHeight))
	draw.Draw(white, white.Bounds(), image.White, image.Point{}, draw.Src)
	var screenshot bytes.Buffer
	if err := png.Encode(&screenshot, white); err != nil {
		t.Fatal(err)
	}
	encoded, err := thumbnail(screenshot.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	small, _, err := image.Decode(bytes.NewReader(encoded))
	if err != nil {
		t.Fatal(err)
	}
	if red, _, _, _ := small.At(thumbnailWidth-1, thumbnailHeight-1).RGBA(); red != 0xffff {
		t.Errorf("its last pixel has the red %#x", red)
	}
}
