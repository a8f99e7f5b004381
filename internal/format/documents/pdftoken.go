package documents

import (
	"bufio"
	"encoding/hex"
	"strings"
)

type tokenKind int

const (
	endOfInput tokenKind = iota
	wordToken
	numberToken
	nameToken
	stringToken
	dictionaryStart
	dictionaryEnd
	arrayStart
	arrayEnd
)

// maxTokenBytes leaves room for a URL in UTF-16 and in hexadecimal, and for seeing that it is too long.
const maxTokenBytes = 4*maxURLBytes + 8

// A pdfLexer splits PDF syntax into tokens.
type pdfLexer struct {
	in   *bufio.Reader
	text []byte // of the latest word, number, name or string
}

// endsWord holds white space and the delimiters.
var endsWord = func() (set [256]bool) {
	for _, c := range []byte("\x00\t\n\f\r ()<>[]{}/%") {
		set[c] = true
	}
	return set
}()

func (l *pdfLexer) next() tokenKind {
	l.text = l.text[:0]
	for {
		c, err := l.in.ReadByte()
		switch {
		case err != nil:
			return endOfInput
		case !endsWord[c]:
			l.keep(c)
			l.readWord()
			if c == '-' || '0' <= c && c <= '9' {
				return numberToken
			}
			return wordToken
		case c == '/':
			l.readWord()
			return nameToken
		case c == '(':
			return l.readLiteralString()
		case c == '<' && l.accept('<'):
			return dictionaryStart
		case c == '<':
			return l.readHexString()
		case c == '>' && l.accept('>'):
			return dictionaryEnd
		case c == '[':
			return arrayStart
		case c == ']':
			return arrayEnd
		case c == '%':
			l.skipLine()
		}
	}
}

func (l *pdfLexer) keep(c byte) {
	if len(l.text) < maxTokenBytes {
		l.text = append(l.text, c)
	}
}

// acceptIf reads the next byte if it is wanted.
func (l *pdfLexer) acceptIf(wanted func(byte) bool) (byte, bool) {
	c, err := l.in.ReadByte()
	if err != nil {
		return 0, false
	}
	if !wanted(c) {
		_ = l.in.UnreadByte() // cannot fail after a read
		return 0, false
	}
	return c, true
}

func (l *pdfLexer) accept(wanted byte) bool {
	_, ok := l.acceptIf(func(c byte) bool { return c == wanted })
	return ok
}

func (l *pdfLexer) readWord() {
	for {
		c, ok := l.acceptIf(func(c byte) bool { return !endsWord[c] })
		if !ok {
			return
		}
		l.keep(c)
	}
}

// skipLine reads up to the end of a line, which is LF, CRLF or a bare CR.
func (l *pdfLexer) skipLine() {
	for {
		c, err := l.in.ReadByte()
		if err != nil || c == '\n' {
			return
		}
		if c == '\r' {
			l.accept('\n')
			return
		}
	}
}

func (l *pdfLexer) readLiteralString() tokenKind {
	for depth := 1; ; {
		c, err := l.in.ReadByte()
		switch {
		case err != nil:
			return endOfInput // half a URL would be a wrong one
		case c == '\\':
			l.readEscape()
			continue
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		if depth == 0 {
			return stringToken
		}
		l.keep(c)
	}
}

func isOctal(c byte) bool { return '0' <= c && c <= '7' }

func (l *pdfLexer) readEscape() {
	c, _ := l.in.ReadByte() // the caller meets the end too
	switch control := strings.IndexByte("nrtbf", c); {
	case control >= 0:
		l.keep("\n\r\t\b\f"[control])
	case c == '\r': // the string goes on on the next line
		l.accept('\n')
	case c == '\n':
	case isOctal(c):
		code := c - '0'
		for range 2 {
			if digit, ok := l.acceptIf(isOctal); ok {
				code = code<<3 | (digit - '0')
			}
		}
		l.keep(code)
	default:
		l.keep(c)
	}
}

func (l *pdfLexer) readHexString() tokenKind {
	for {
		c, err := l.in.ReadByte()
		if err != nil {
			return endOfInput
		}
		if c == '>' {
			break
		}
		if !endsWord[c] {
			l.keep(c)
		}
	}
	if len(l.text)%2 == 1 {
		l.text = append(l.text, '0')
	}
	n, err := hex.Decode(l.text, l.text)
	if err != nil {
		n = 0
	}
	l.text = l.text[:n]
	return stringToken
}
