// Package xmlscan reads XML as it is found on the web: in feeds, manifests and the files of plug-ins.
// It builds on the HTML tokenizer, because encoding/xml gives up at the first stray control
// character or "<". Names are therefore in lower case, and namespaces are not resolved.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxAttributes limits one tag. The tokenizer would be slow on every tag after a larger one.
const maxAttributes = 1000

var (
	// ErrTooManyAttributes reports a tag at which scanning stopped.
	ErrTooManyAttributes = fmt.Errorf("one of its elements has more than %d attributes", maxAttributes)
	// ErrTokenTooLong reports a tag or a text that is over the size given to NewScanner.
	ErrTokenTooLong = errors.New("a tag or a text is too long")
)

// A Kind is the type of a token.
type Kind int

// The kinds of token. Comments, declarations and processing instructions are skipped.
const (
	StartTag Kind = iota + 1
	EndTag
	Text
)

// An Attr is an attribute, with its entities decoded.
type Attr struct {
	Name  string
	Value []byte
}

// A Scanner reads one token at a time. Its fields are valid until the next call of Scan.
type Scanner struct {
	Kind        Kind
	Name        string // of the latest tag, with its prefix
	Attrs       []Attr
	SelfClosing bool // no EndTag follows for this StartTag

	tokens *html.Tokenizer
	err    error
}

// NewScanner reads UTF-8 from r. A maxToken of 0 sets no limit on the size of a token.
func NewScanner(r io.Reader, maxToken int) *Scanner {
	tokens := html.NewTokenizer(r)
	tokens.AllowCDATA(true)
	tokens.SetMaxBuf(maxToken)
	return &Scanner{tokens: tokens}
}

// Scan advances to the next token. It returns false at the end of the input, or at an error.
func (s *Scanner) Scan() bool {
	for s.err == nil {
		switch token := s.tokens.Next(); token {
		case html.ErrorToken:
			s.err = s.tokens.Err()
		case html.StartTagToken, html.SelfClosingTagToken:
			s.Kind = StartTag
			s.SelfClosing = token == html.SelfClosingTagToken
			s.err = s.readTag()
			return s.err == nil
		case html.EndTagToken:
			s.Kind = EndTag
			s.err = s.readTag()
			return s.err == nil
		case html.TextToken:
			s.Kind = Text
			return true
		case html.CommentToken, html.DoctypeToken:
		}
	}
	return false
}

// Err returns the error that stopped Scan, or nil at the end of the input.
func (s *Scanner) Err() error {
	switch {
	case errors.Is(s.err, io.EOF):
		return nil
	case errors.Is(s.err, html.ErrBufferExceeded):
		return ErrTokenTooLong
	}
	return s.err
}

func (s *Scanner) readTag() error {
	s.tokens.NextIsNotRawText() // <title> and <script> are ordinary elements in XML
	name, more := s.tokens.TagName()
	s.Name = atom.String(name)
	s.Attrs = s.Attrs[:0]
	for more {
		if len(s.Attrs) == maxAttributes {
			return ErrTooManyAttributes
		}
		var value []byte
		name, value, more = s.tokens.TagAttr()
		s.Attrs = append(s.Attrs, Attr{atom.String(name), value})
	}
	return nil
}

// An entity needs its semicolon, or "?a=1&copy=2" would gain a copyright sign.
var entity = regexp.MustCompile(`&#?[0-9A-Za-z]+;`)

// AppendText decodes the current Text token, or its first limit bytes, and appends the result to text.
func (s *Scanner) AppendText(text []byte, limit int) []byte {
	raw := s.tokens.Raw()
	raw = raw[:min(len(raw), limit)]
	if data, ok := bytes.CutPrefix(raw, []byte("<![CDATA[")); ok {
		return append(text, bytes.TrimSuffix(data, []byte("]]>"))...)
	}
	if bytes.IndexByte(raw, '&') < 0 {
		return append(text, raw...)
	}
	return append(text, entity.ReplaceAllFunc(raw, decodeEntity)...)
}

func decodeEntity(name []byte) []byte {
	decoded := html.UnescapeString(string(name))
	if len(decoded) > 1 && strings.HasSuffix(decoded, ";") {
		return name // only its start is an entity, as in "&region;"
	}
	return []byte(decoded)
}

// SplitName separates a name's prefix, if it has one, from its local part.
func SplitName(name string) (prefix, local string) {
	if prefix, local, ok := strings.Cut(name, ":"); ok {
		return prefix, local
	}
	return "", name
}
