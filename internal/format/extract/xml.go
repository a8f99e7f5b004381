package extract

import (
	"io"
	"strings"

	"golang.org/x/net/html"
)

// readXML guesses at every value of a movie's XML, since each movie has a schema of its own.
func readXML(text io.Reader, p player) {
	p.eachElement(text, func(t *tag) {
		for _, a := range t.attributes {
			if !strings.HasPrefix(a.name, "xmlns") && !strings.HasSuffix(a.name, "schemalocation") {
				p.value(a.name, string(a.value))
			}
		}
	}, p.value)
}

// eachElement uses the HTML tokenizer, because the players put up with what no XML parser does.
func (c *collector) eachElement(r io.Reader, element func(*tag), characters func(element, text string)) {
	if !c.affordsLook() {
		return
	}
	tokens := html.NewTokenizer(r)
	tokens.AllowCDATA(true)
	var t tag
	text := "" // held until something follows it, since the end may have cut it in half
	for {
		token := tokens.Next()
		if token == html.ErrorToken {
			return
		}
		if text != "" {
			characters(t.name, text)
			text = ""
		}
		switch token {
		case html.StartTagToken, html.SelfClosingTagToken:
			tokens.NextIsNotRawText()
			if !t.read(tokens) {
				c.doc.Cut = true
				return
			}
			element(&t)
		case html.TextToken:
			if characters != nil {
				text = string(tokens.Text())
			}
		default:
		}
	}
}
