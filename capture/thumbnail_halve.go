package capture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"
)

const (
	// usualHeader begins Chrome's PNG of the default viewport: 1280 by 720 pixels, 8-bit RGB, not interlaced.
	usualHeader = "\x89PNG\r\n\x1a\n" + "\x00\x00\x00\x0dIHDR" + "\x00\x00\x05\x00" + "\x00\x00\x02\xd0" + "\x08\x02\x00\x00\x00"
	filterUp    = 2 // the only one that Chrome uses when it encodes for speed
	rowBytes    = 2 * thumbnailWidth * 3
)

// halve scales the usual screenshot as it unpacks its rows, at a fraction of the cost of image/png and a scaler.
// It returns nil for any other image.
func halve(screenshot []byte) *image.RGBA {
	if !bytes.HasPrefix(screenshot, []byte(usualHeader)) {
		return nil
	}
	rows, err := zlib.NewReader(bytes.NewReader(imageData(screenshot)))
	if err != nil {
		return nil
	}
	small := image.NewRGBA(image.Rect(0, 0, thumbnailWidth, thumbnailHeight))
	upper, lower := make([]byte, 1+rowBytes), make([]byte, 1+rowBytes)
	for y := range thumbnailHeight {
		if !readRow(rows, upper, lower) || !readRow(rows, lower, upper) {
			return nil
		}
		averageRows(small.Pix[y*small.Stride:], upper[1:], lower[1:])
	}
	return small
}

// imageData joins a PNG's IDAT chunks.
func imageData(png []byte) []byte {
	const signature, chunkHeader, checksum = 8, 8, 4
	data := make([]byte, 0, len(png))
	for rest := png[signature:]; len(rest) >= chunkHeader; {
		end := chunkHeader + int64(binary.BigEndian.Uint32(rest))
		if end+checksum > int64(len(rest)) {
			break
		}
		if string(rest[4:chunkHeader]) == "IDAT" {
			data = append(data, rest[chunkHeader:end]...)
		}
		rest = rest[end+checksum:]
	}
	return data
}

// readRow reads a filter's byte and a row's differences from the row above, and adds that row, eight bytes at a time.
func readRow(r io.Reader, row, above []byte) bool {
	if _, err := io.ReadFull(r, row); err != nil || row[0] != filterUp {
		return false
	}
	const highBits = 0x8080808080808080 // added apart, so that nothing carries into the next byte
	for i := 1; i < len(row); i += 8 {
		a, b := binary.LittleEndian.Uint64(row[i:]), binary.LittleEndian.Uint64(above[i:])
		binary.LittleEndian.PutUint64(row[i:], (a&^highBits+b&^highBits)^((a^b)&highBits))
	}
	return true
}

// averageRows makes an RGBA pixel of each square of four RGB pixels.
func averageRows(to, upper, lower []byte) {
	for x := range thumbnailWidth {
		pixel, a, b := to[4*x:4*x+4], upper[6*x:6*x+6], lower[6*x:6*x+6]
		pixel[0] = byte((int(a[0]) + int(a[3]) + int(b[0]) + int(b[3])) >> 2)
		pixel[1] = byte((int(a[1]) + int(a[4]) + int(b[1]) + int(b[4])) >> 2)
		pixel[2] = byte((int(a[2]) + int(a[5]) + int(b[2]) + int(b[5])) >> 2)
		pixel[3] = 0xff
	}
}
