package extract

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A tag is a start tag, with its names in lower case.
type tag struct {
	name       string
	attributes []attribute
}

type attribute struct {
	name  string
	value []byte // most are never looked at, so they are not copied
}

// read takes the tokenizer's current tag. It reports false if that has too many attributes.
func (t *tag) read(tokens *html.Tokenizer) bool {
	name, more := tokens.TagName()
	t.name, t.attributes = atom.String(name), t.attributes[:0]
	for more && len(t.attributes) < maxAttributes {
		var value []byte
		name, value, more = tokens.TagAttr()
		t.attributes = append(t.attributes, attribute{atom.String(name), value})
	}
	return !more
}

func (t *tag) lookup(name string) (string, bool) {
	for _, a := range t.attributes {
		if a.name == name {
			return string(a.value), true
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
