package extract

import (
	"io"
	"strings"
)

// readPLS reads Winamp's playlist, and Windows Media's [Reference] file, which has the same form.
func readPLS(text io.Reader, p player) {
	m := newMetafile(p)
	for line := range strings.FieldsFuncSeq(readUpToLast(text, "\r\n"), isLineEnd) {
		key, value, _ := strings.Cut(line, "=")
		key = strings.TrimRight(strings.Trim(key, asciiSpace), "0123456789")
		if strings.EqualFold(key, "file") || strings.EqualFold(key, "ref") {
			m.add(value)
		}
	}
}
