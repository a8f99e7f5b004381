package extract

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

// A tag is a start tag, with its names in lower case.
type tag struct {
	name       string
	attributes []xmlscan.Attr
}

// read takes the tokenizer's current tag. It reports false if that has too many attributes.
func (t *tag) read(tokens *html.Tokenizer) bool {
	name, more := tokens.TagName()
	t.name, t.attributes = atom.String(name), t.attributes[:0]
	for more && len(t.attributes) < maxAttributes {
		var value []byte
		name, value, more = tokens.TagAttr()
		t.attributes = append(t.attributes, xmlscan.Attr{Name: atom.String(name), Value: value})
	}
	return !more
}

// endTagName saves the copies that the tokenizer makes, where the tag is just a known name in lower case.
func endTagName(tokens *html.Tokenizer) string {
	raw := tokens.Raw()
	if known := atom.Lookup(raw[len("</") : len(raw)-len(">")]); known != 0 {
		return known.String()
	}
	name, _ := tokens.TagName()
	return string(name)
}

func (t *tag) lookup(name string) (string, bool) {
	for _, a := range t.attributes {
		if a.Name == name {
			return string(a.Value), true
		}
	}
	return "", false
}

func (t *tag) get(name string) string {
	value, _ := t.lookup(name)
	return value
}

func (t *tag) has(name string) bool {
	_, ok := t.lookup(name)
	return ok
}
