package documents

import (
	"bytes"
	"strconv"
)

var streamEnd = []byte("endstream")

// A pdfParser follows just enough of the grammar to tell which strings are URIs, and how they are encrypted.
type pdfParser struct {
	pdfLexer
	file   *pdfFile
	packed bool // it reads an object stream, which can hold no other stream

	numbers [2]int // the latest two, as in "12 0 obj" and "12 0 R"
	depth   int    // of dictionaries and arrays
	key     []byte // the latest name, if only numbers and "[" have followed it
	object  pdfObject
}

// A pdfObject is what has been seen of the current object. Its type may come last.
type pdfObject struct {
	id                       objectID
	isObjectStream, filtered bool
	first                    int
	isSecurity               bool
	security                 pdfSecurity
}

func (p *pdfParser) startObject(id objectID) {
	p.object, p.depth, p.key = pdfObject{id: id}, 0, p.key[:0]
}

func (p *pdfParser) parse() {
	for {
		switch p.next() {
		case endOfInput:
			return
		case nameToken:
			p.takeName()
			p.key = append(p.key[:0], p.text...)
		case numberToken:
			p.takeNumber()
		case wordToken:
			p.takeWord()
			p.key = p.key[:0]
		case stringToken:
			p.takeString()
			p.key = p.key[:0]
		case arrayStart:
			p.depth++
		case dictionaryStart:
			p.depth, p.key = p.depth+1, p.key[:0]
		case dictionaryEnd, arrayEnd:
			p.depth, p.key = max(p.depth-1, 0), p.key[:0]
			if p.object.isSecurity {
				p.file.security = p.object.security
			}
		}
	}
}

func (p *pdfParser) takeName() {
	switch string(p.text) {
	case "ObjStm":
		p.object.isObjectStream = true
	case "Filter":
		p.object.filtered = true
	case "Encrypt":
		p.file.encrypted = p.file.encrypted || p.depth == 1
	case "Standard":
		p.object.isSecurity = p.object.isSecurity || string(p.key) == "Filter"
	case "AESV2", "AESV3":
		p.object.security.aes = true
	}
}

func (p *pdfParser) takeNumber() {
	n := integerOf(p.text)
	p.numbers = [2]int{p.numbers[1], n}
	switch string(p.key) {
	case "First":
		p.object.first = n
	case "R":
		p.object.security.revision = n
	case "Length":
		p.object.security.keyBits = n
	case "P":
		p.object.security.permissions, _ = strconv.ParseInt(string(p.text), 10, 64) // a wrong one gives no key
	}
}

// integerOf returns 0 for a negative number or a fraction. Those are many, and strconv would make an error for each.
func integerOf(word []byte) int {
	const maxDigits = 9
	if len(word) > maxDigits || bytes.ContainsAny(word, "-.") {
		return 0
	}
	n, _ := strconv.Atoi(string(word))
	return n
}

func (p *pdfParser) takeWord() {
	switch word := string(p.text); {
	case word == "R" && string(p.key) == "URI" && p.file.mayKeep(nil):
		p.file.targets = append(p.file.targets, pdfTarget{reference: p.numbers[0]})
	case word == "false" && string(p.key) == "EncryptMetadata":
		p.object.security.clearMetadata = true
	case p.packed:
	case word == "obj":
		p.startObject(objectID{p.numbers[0], p.numbers[1]})
	case word == "trailer":
		p.startObject(objectID{})
	case word == "stream":
		p.readStream()
	}
}

func (p *pdfParser) takeString() {
	switch key := string(p.key); {
	case key == "URI" && p.file.mayKeep(p.text):
		p.file.targets = append(p.file.targets, pdfTarget{pdfValue: p.value()})
	case key == "Base":
		p.file.baseURI = p.value()
	case key == "ID" && p.depth == 2 && !p.packed: // in the trailer's array
		p.file.id = string(p.text)
	case key == "O":
		p.object.security.owner = string(p.text)
	case key == "U":
		p.object.security.user = string(p.text)
	case key == "UE":
		p.object.security.userKey = string(p.text)
	case p.depth == 0 && p.file.mayKeep(p.text):
		p.file.strings[p.object.id.number] = p.value()
	}
}

func (p *pdfParser) value() pdfValue {
	if p.packed {
		return pdfValue{text: string(p.text)}
	}
	return pdfValue{string(p.text), p.object.id}
}

// readStream finds a stream's end by its keyword, since its length may be wrong, or stand later in the file.
func (p *pdfParser) readStream() {
	object := p.object
	p.startObject(objectID{})
	if !object.isObjectStream {
		readPast(p.in, streamEnd, func([]byte) {})
		return
	}
	if !object.filtered {
		return // its objects stand in the clear, and are read like the others
	}
	p.skipLine()
	var packed []byte
	readPast(p.in, streamEnd, func(piece []byte) {
		p.file.cut = p.file.cut || len(packed)+len(piece) > maxPartBytes
		packed = append(packed, piece[:min(len(piece), maxPartBytes-len(packed))]...)
	})
	if !p.file.readObjectStream(packed, object.first) && p.file.mayKeep(packed) {
		p.file.unreadable = append(p.file.unreadable, objectStream{pdfValue{string(packed), object.id}, object.first})
	}
}
