package swftest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"github.com/ulikunitz/xz/lzma"
)

// U16 encodes a little-endian integer.
func U16(n int) []byte { return binary.LittleEndian.AppendUint16(nil, uint16(n)) }

// U32 encodes a little-endian integer.
func U32(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }

// CString encodes a string with its end mark.
func CString(s string) []byte { return append([]byte(s), 0) }

// Tag encodes a tag of any kind.
func Tag(code int, parts ...[]byte) []byte {
	const long = 0x3f
	body := slices.Concat(parts...)
	if len(body) < long {
		return slices.Concat(U16(code<<6|len(body)), body)
	}
	return slices.Concat(U16(code<<6|long), U32(len(body)), body)
}

// Zlib turns a plain movie into a CWS file.
func Zlib(plain []byte) []byte {
	out := bytes.NewBuffer(slices.Concat([]byte("C"), plain[1:8]))
	w := zlib.NewWriter(out)
	_, _ = w.Write(plain[8:]) // a buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}

// LZMA turns a plain movie into a ZWS file.
func LZMA(plain []byte) []byte {
	var out bytes.Buffer
	w, _ := lzma.WriterConfig{DictCap: 1 << 16}.NewWriter(&out) // the settings are valid, and a buffer cannot fail
	_, _ = w.Write(plain[8:])
	_ = w.Close()
	properties, data := out.Bytes()[:5], out.Bytes()[lzma.HeaderLen:]
	return slices.Concat([]byte("Z"), plain[1:8], U32(len(data)), properties, data)
}

const (
	twips          = 20 // in a pixel
	coordinateBits = 17
)

// bits packs fields of any width, most significant bit first.
type bits struct {
	bytes []byte
	used  int
}

func (b *bits) put(width int, values ...int) {
	for _, v := range values {
		for i := width - 1; i >= 0; i-- {
			if b.used%8 == 0 {
				b.bytes = append(b.bytes, 0)
			}
			b.bytes[b.used/8] |= byte(v>>i&1) << (7 - b.used%8)
			b.used++
		}
	}
}

func bounds(r image.Rectangle) []byte {
	var b bits
	b.put(5, coordinateBits)
	b.put(coordinateBits, r.Min.X*twips, r.Max.X*twips, r.Min.Y*twips, r.Max.Y*twips)
	return b.bytes
}

// rectangle encodes the bounds, fill and outline of a shape.
func rectangle(r image.Rectangle, fill color.RGBA) []byte {
	var b bits
	b.put(8, 0x10)     // one bit for fill styles, none for line styles
	b.put(6, 0b000101) // move, and choose a fill
	b.put(5, coordinateBits)
	b.put(coordinateBits, r.Min.X*twips, r.Min.Y*twips)
	b.put(1, 1)
	for _, edge := range []image.Point{{r.Dx(), 0}, {0, r.Dy()}, {-r.Dx(), 0}, {0, -r.Dy()}} {
		b.put(2, 0b11) // a straight edge
		b.put(4, coordinateBits-2)
		b.put(1, 1) // in any direction
		b.put(coordinateBits, edge.X*twips, edge.Y*twips)
	}
	b.put(6, 0)
	return slices.Concat(bounds(r), []byte{1, 0, fill.R, fill.G, fill.B, 0}, b.bytes)
}
