package xmlscan

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
)

const (
	maxKeptAttributes = 64  // of an element
	maxUnclosed       = 100 // elements that one end tag may close besides its own
)

// ErrTooManyElements comes with a tree that holds only the first elements of the document.
var ErrTooManyElements = errors.New("it has too many elements")

// An Element is a node of a document. Lookups ignore case and prefixes. A nil Element is empty.
type Element struct {
	Name string // in lower case, without its prefix
	Text []byte // its own texts, each trimmed, joined

	attrs    []attribute
	children map[string][]*Element
}

type attribute struct{ name, value string }

// Limits bound the tree that Parse builds.
type Limits struct {
	Elements   int
	ValueBytes int // an attribute with a longer value is dropped
}

// Parse returns the root element of a document. After an error, it also returns what was read before it.
func Parse(document []byte, limits Limits) (root *Element, err error) {
	s := NewScanner(ToUTF8(bytes.NewReader(document), document), 0)
	var open []*Element
	for count := 0; s.Scan(); {
		switch {
		case s.Kind == StartTag:
			if count == limits.Elements {
				return root, ErrTooManyElements
			}
			count++
			e := newElement(s, limits.ValueBytes)
			if root == nil {
				root = e
			} else {
				open[len(open)-1].addChild(e)
			}
			if !s.SelfClosing {
				open = append(open, e)
			}
		case root == nil:
			continue
		case s.Kind == EndTag:
			open = closeElement(open, s.Name)
		default:
			e := open[len(open)-1]
			e.Text = append(e.Text, bytes.TrimSpace(s.AppendText(nil, math.MaxInt))...)
		}
		if len(open) == 0 {
			return root, nil
		}
	}
	if err := s.Err(); err != nil {
		return root, err
	}
	return root, io.ErrUnexpectedEOF
}

func newElement(s *Scanner, maxValue int) *Element {
	e := &Element{}
	_, e.Name = SplitName(s.Name)
	for _, a := range s.Attrs[:min(len(s.Attrs), maxKeptAttributes)] {
		if len(a.Value) <= maxValue {
			_, name := SplitName(a.Name)
			e.attrs = append(e.attrs, attribute{name, string(a.Value)})
		}
	}
	return e
}

// closeElement closes the nearest open element of that name, and those left open inside it. It ignores a stray end tag.
func closeElement(open []*Element, name string) []*Element {
	_, name = SplitName(name)
	for i := len(open) - 1; i >= max(0, len(open)-1-maxUnclosed); i-- {
		if open[i].Name == name {
			return open[:i]
		}
	}
	return open
}

func (e *Element) addChild(child *Element) {
	if e.children == nil {
		e.children = map[string][]*Element{}
	}
	e.children[child.Name] = append(e.children[child.Name], child)
}

// All returns the children of that name.
func (e *Element) All(name string) []*Element {
	if e == nil || e.children == nil {
		return nil
	}
	return e.children[strings.ToLower(name)]
}

// First returns the first child of that name, or nil.
func (e *Element) First(name string) *Element {
	if children := e.All(name); children != nil {
		return children[0]
	}
	return nil
}

// Attr returns an attribute's value without surrounding white space, or "".
func (e *Element) Attr(name string) string {
	if e == nil {
		return ""
	}
	for _, a := range e.attrs {
		if strings.EqualFold(a.name, name) {
			return strings.TrimSpace(a.value)
		}
	}
	return ""
}

// AttrBytes returns the size of e's attributes, for callers that limit their work.
func (e *Element) AttrBytes() (n int) {
	for _, a := range e.attrs {
		n += 1 + len(a.value)
	}
	return n
}
