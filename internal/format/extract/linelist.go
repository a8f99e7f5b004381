package extract

import (
	"io"
	"strings"
)

// readLineList reads RealPlayer's .ram and the plain .m3u, which both have a URL on each line.
func readLineList(text io.Reader, p player) {
	list := readUpToLast(text, "\r\n")
	if strings.Contains(list, "#EXT-X-") {
		return // HLS, of which one rendition is chosen elsewhere
	}
	m := newMetafile(p)
	for line := range strings.FieldsFuncSeq(list, isLineEnd) {
		line = strings.Trim(line, asciiSpace+"\x00")
		switch {
		case line == "--stop--": // what follows is for older players
			return
		case strings.HasPrefix(line, "#"):
		case isLoadable(extensionOf(line)), strings.Contains(line, "/") && !strings.Contains(line, " "):
			m.add(line) // and not the words of an error message
		}
	}
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }
