package documents

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var pdfSignature = []byte("%PDF-")

// A pdfFile holds what its links depend on. That may stand anywhere in it, so they are resolved at the end.
type pdfFile struct {
	*collector
	targets   []pdfTarget
	strings   map[int]pdfValue // the objects that are a string, by number
	baseURI   pdfValue
	keptBytes int

	encrypted  bool
	security   pdfSecurity
	id         string
	key        []byte
	unreadable []objectStream // so far, since they may be encrypted

	objectReader bufio.Reader
}

type objectID struct{ number, generation int }

// A pdfValue is a string or a stream, as it is stored.
type pdfValue struct {
	text  string
	owner objectID // zero inside an object stream, which is encrypted only as a whole
}

// A pdfTarget is the value of a URI entry: a string, or the number of the object that is one.
type pdfTarget struct {
	pdfValue
	reference int
}

type objectStream struct {
	pdfValue
	first int // the offset of its first object
}

func readPDF(in *bufio.Reader, found *collector) {
	file := &pdfFile{collector: found, strings: map[int]pdfValue{}}
	parser := pdfParser{file: file, pdfLexer: pdfLexer{in: in}}
	parser.parse()
	if file.encrypted {
		file.key = file.security.fileKey(file.id)
		if file.key == nil {
			return
		}
		for _, stream := range file.unreadable {
			file.readObjectStream(file.security.decrypt(file.key, stream.pdfValue), stream.first)
		}
	}
	if base, err := found.base.Resolve(file.textOf(file.baseURI)); err == nil && len(base.Target) <= maxURLBytes {
		found.base = base
	}
	seen := map[pdfTarget]bool{}
	for _, target := range file.targets {
		if seen[target] {
			continue
		}
		seen[target] = true
		if target.reference != 0 {
			target.pdfValue = file.strings[target.reference]
		}
		found.add(file.textOf(target.pdfValue))
	}
}

// mayKeep counts a value that is held until the end, and reports whether it is within the limit.
func (f *pdfFile) mayKeep(value []byte) bool {
	const overhead = 128
	f.keptBytes += overhead + len(value)
	f.cut = f.cut || f.keptBytes > maxPartBytes
	return f.keptBytes <= maxPartBytes
}

// textOf allows for writers that do not keep a URI in ASCII.
func (f *pdfFile) textOf(value pdfValue) string {
	text := value.text
	if f.encrypted && value.owner.number != 0 {
		text = string(f.security.decrypt(f.key, value))
	}
	switch {
	case strings.HasPrefix(text, "\xfe\xff"):
		text, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().String(text) // it replaces what is invalid
	case !utf8.ValidString(text):
		text, _ = charmap.ISO8859_1.NewDecoder().String(text) // every byte is valid
	}
	return text
}

// readObjectStream reports false if the stream cannot be inflated.
func (f *pdfFile) readObjectStream(packed []byte, first int) bool {
	plain, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil || !f.mayUnpack() {
		return false
	}
	stream := f.unpack(plain)
	if len(stream) <= first {
		return false
	}
	f.readObjects(stream[:first], stream[first:])
	return true
}

// readObjects takes a table with the number and the offset of each object.
func (f *pdfFile) readObjects(table, objects []byte) {
	parser := pdfParser{file: f, packed: true, pdfLexer: pdfLexer{in: &f.objectReader}}
	var object bytes.Reader
	number, start := 0, 0
	readUpTo := func(end int) {
		object.Reset(objects[start:end])
		parser.in.Reset(&object)
		parser.startObject(objectID{number: number})
		parser.parse()
	}
	next, isOffset := 0, false
	for word := range bytes.FieldsSeq(table) {
		value := integerOf(word)
		if !isOffset {
			next = value
		} else if start <= value && value <= len(objects) { // so that no byte is read twice
			readUpTo(value)
			number, start = next, value
		}
		isOffset = !isOffset
	}
	readUpTo(len(objects))
}
