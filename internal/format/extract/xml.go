package extract

import (
	"errors"
	"io"
	"strings"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

// readXML guesses at every value of a movie's XML, since each movie has a schema of its own.
func readXML(text io.Reader, p player) {
	p.eachElement(text, func(t *tag) {
		for _, a := range t.attributes {
			if !strings.HasPrefix(a.Name, "xmlns") && !strings.HasSuffix(a.Name, "schemalocation") {
				p.value(a.Name, string(a.Value))
			}
		}
	}, p.value)
}

// eachElement calls element for each start tag and characters, unless it is nil, for each text.
func (c *collector) eachElement(r io.Reader, element func(*tag), characters func(element, text string)) {
	if !c.chargeValue() {
		return
	}
	s := xmlscan.NewScanner(r, 0)
	var t tag
	var text []byte // held until something follows it, since the end may have cut it in half
	for s.Scan() {
		if len(text) > 0 {
			characters(t.name, string(text))
			text = text[:0]
		}
		switch {
		case s.Kind == xmlscan.StartTag:
			t = tag{name: s.Name, attributes: s.Attrs}
			element(&t)
		case s.Kind == xmlscan.Text && characters != nil:
			text = s.AppendText(text, maxBytes)
		}
	}
	if errors.Is(s.Err(), xmlscan.ErrTooManyAttributes) {
		c.doc.Cut = true
	}
}
