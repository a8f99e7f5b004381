package capture

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
)

const thumbnailWidth, thumbnailHeight = 640, 360

// thumbnail returns a small JPEG of a screenshot.
func thumbnail(screenshot []byte) (_ []byte, err error) {
	small := halve(screenshot)
	if small == nil {
		if small, err = scaleTop(screenshot); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, small, nil)
	return out.Bytes(), err
}

// scaleTop scales as much of a screenshot's top as has the thumbnail's shape.
func scaleTop(screenshot []byte) (*image.RGBA, error) {
	full, err := png.Decode(bytes.NewReader(screenshot))
	if err != nil {
		return nil, err
	}
	width := min(full.Bounds().Dx(), full.Bounds().Dy()*thumbnailWidth/thumbnailHeight)
	small := image.NewRGBA(image.Rect(0, 0, thumbnailWidth, thumbnailHeight))
	top := image.Rect(0, 0, width, width*thumbnailHeight/thumbnailWidth)
	draw.ApproxBiLinear.Scale(small, small.Bounds(), full, top, draw.Src, nil)
	return small, nil
}
