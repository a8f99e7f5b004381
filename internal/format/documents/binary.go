package documents

import (
	"bytes"
	"encoding/binary"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

var (
	compoundSignature = []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	rtfSignature      = []byte(`{\rtf`)

	// Each of these is followed by a length and a URL in UTF-16.
	urlMoniker  = []byte("\xe0\xc9\xea\x79\xf9\xba\xce\x11\x8c\x82\x00\xaa\x00\x4b\xa9\x0b") // in Word and Excel
	slideTarget = []byte("\x10\x00\xba\x0f")                                                 // a record's header in PowerPoint
)

// readBinary reads RTF and the formats of Office 97 to 2003. It does not put a file's sectors
// in order, since they nearly always are.
func readBinary(in io.Reader, found *collector) {
	file, _ := io.ReadAll(io.LimitReader(in, maxBinaryBytes)) // the source keeps any error
	found.cut = len(file) == maxBinaryBytes
	for _, marker := range [][]byte{urlMoniker, slideTarget} {
		for rest := range piecesAfter(file, marker) {
			if target := countedText(rest); strings.HasPrefix(target, "http") {
				found.add(target)
			}
		}
	}
	readFields(file, found)
}

// countedText decodes UTF-16 that follows its length in bytes, up to any NUL.
func countedText(data []byte) string {
	const lengthBytes = 4
	if len(data) < lengthBytes {
		return ""
	}
	length, data := binary.LittleEndian.Uint32(data), data[lengthBytes:]
	if length > 2*maxURLBytes || int(length) > len(data) {
		return ""
	}
	decoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data[:length]) // it replaces what is invalid
	text, _, _ := strings.Cut(string(decoded), "\x00")
	return text
}

// piecesAfter yields what stands between each marker and the next.
func piecesAfter(data, marker []byte) iter.Seq[[]byte] {
	_, rest, _ := bytes.Cut(data, marker)
	return bytes.SplitSeq(rest, marker)
}
