package extract

import (
	"html"
	"regexp"
)

// readSVG uses the HTML tokenizer, which tolerates the entities and sloppy
// XML that drawing programs write.
func readSVG(in *input, src Source, found *collector) {
	text, refs := decode(in, xmlEncoding(in.preview(), src.ContentType, ""), src, found)
	(&markup{refs: refs, xml: true}).scan(text)
}

var (
	// svgPaints are the attributes that hold a CSS value which may be a url().
	svgPaints = setOf("fill stroke filter mask clip-path cursor marker-start marker-mid marker-end")
	// endsSVG are common HTML elements, at which a browser closes a forgotten svg.
	endsSVG = setOf("body br div h1 h2 h3 h4 h5 h6 img li meta ol p span table ul")
)

func (m *markup) svgElement() {
	switch m.tag.name {
	case "image":
		m.refs.add(m.tag.href(), Image)
		m.refs.add(m.tag.get("src"), Image) // outside SVG, browsers read it as img
	case "use", "feimage":
		m.refs.add(m.tag.href(), Image)
	case "font-face-uri":
		m.refs.add(m.tag.href(), Font)
	}
}

// href allows for the older spelling in SVG.
func (t *tag) href() string {
	if href, ok := t.lookup("href"); ok {
		return href
	}
	return t.get("xlink:href")
}

var stylesheetInstruction = regexp.MustCompile(`^<\?xml-stylesheet\s(?:[^>]*\s)?href\s*=\s*(?:"([^"]*)"|'([^']*)')`)

// xmlStylesheet takes a processing instruction, which is a comment to the tokenizer.
func (m *markup) xmlStylesheet(raw string) {
	if match := stylesheetInstruction.FindStringSubmatch(raw); match != nil {
		m.refs.add(html.UnescapeString(match[1]+match[2]), Style)
	}
}
