package capture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
)

const thumbnailWidth, thumbnailHeight = 640, 360

// thumbnail scales as much of a screenshot's top as has the thumbnail's shape.
func thumbnail(screenshot []byte) ([]byte, error) {
	full, err := png.Decode(bytes.NewReader(screenshot))
	if err != nil {
		return nil, err
	}
	width := min(full.Bounds().Dx(), full.Bounds().Dy()*thumbnailWidth/thumbnailHeight)
	small := image.NewRGBA(image.Rect(0, 0, thumbnailWidth, thumbnailHeight))
	if pixels, ok := full.(*image.RGBA); ok && width == 2*thumbnailWidth {
		halve(small, pixels)
	} else {
		top := image.Rect(0, 0, width, width*thumbnailHeight/thumbnailWidth)
		draw.ApproxBiLinear.Scale(small, small.Bounds(), full, top, draw.Src, nil)
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, small, nil)
	return out.Bytes(), err
}

// halve is the scaling that the default viewport needs, at a fraction of the general one's cost.
func halve(to, from *image.RGBA) {
	const pixel, evenBytes = 4, 0x00ff00ff00ff00ff
	for y := range thumbnailHeight {
		row, upper, lower := to.Pix[y*to.Stride:], from.Pix[2*y*from.Stride:], from.Pix[(2*y+1)*from.Stride:]
		for x := range thumbnailWidth {
			a, b := binary.LittleEndian.Uint64(upper[2*pixel*x:]), binary.LittleEndian.Uint64(lower[2*pixel*x:])
			redBlue, greenAlpha := a&evenBytes+b&evenBytes, a>>8&evenBytes+b>>8&evenBytes
			mean := (redBlue+redBlue>>32)>>2&evenBytes | (greenAlpha+greenAlpha>>32)>>2&evenBytes<<8
			binary.LittleEndian.PutUint32(row[pixel*x:], uint32(mean))
		}
	}
}
