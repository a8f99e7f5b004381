package extract

import (
	"io"
	"strings"

	"golang.org/x/net/html"
)

func readHTML(in *input, src Source, found *collector) {
	text, refs := decode(in, htmlEncoding(in.preview(), src.ContentType), src, found)
	(&markup{refs: refs}).scanPage(text)
}

func readXHTML(in *input, src Source, found *collector) {
	text, refs := decode(in, xmlEncoding(in.preview(), src.ContentType, ""), src, found)
	(&markup{refs: refs, xml: true}).scanPage(text)
}

// A markup is the state of one pass over HTML or SVG. It builds no tree, and
// follows only the few kinds of nesting that change what a tag means.
type markup struct {
	refs  resolver
	xml   bool
	depth int // of srcdoc frames

	tokens   *html.Tokenizer
	tag      tag    // the latest start tag
	textOf   string // the element that the next text directly follows the start of
	svgDepth int
	object   *embedding // the open one, which may have more parameters
	controls controlReader
	hasBase  bool
	hasTitle bool
	title    string
	text     visibleText
}

func (m *markup) scanPage(r io.Reader) {
	defer m.text.buffer()()
	m.scan(r)
	doc := m.refs.doc
	doc.Title, doc.Text = m.title, m.text.String()
	doc.Cut = doc.Cut || m.text.cut
}

func (m *markup) scan(r io.Reader) {
	m.tokens = html.NewTokenizer(r)
	defer m.endObject()
	defer m.closeAnchor()
	for {
		m.tokens.AllowCDATA(m.followsXMLRules())
		switch token := m.tokens.Next(); token {
		case html.ErrorToken:
			return
		case html.StartTagToken, html.SelfClosingTagToken:
			if !m.tag.read(m.tokens) {
				// The tokenizer would be slow on every tag after such a one.
				m.refs.doc.Cut = true
				return
			}
			m.startTag(token == html.SelfClosingTagToken)
		case html.EndTagToken:
			m.endTag(endTagName(m.tokens))
		case html.TextToken:
			m.characters()
		case html.CommentToken:
			if m.xml {
				m.xmlStylesheet(string(m.tokens.Raw()))
			}
		case html.DoctypeToken:
		}
	}
}

func (m *markup) followsXMLRules() bool { return m.xml || m.svgDepth > 0 }

// These hold what other browsers show, or what a lazy loader copies out.
var fallbackElements = setOf("noscript noframes noembed")

func (m *markup) startTag(selfClosing bool) {
	name := m.tag.name
	if name == "svg" {
		m.svgDepth++
	} else if m.svgDepth > 0 && endsSVG[name] {
		m.svgDepth = 0
	}
	if m.followsXMLRules() || fallbackElements[name] {
		m.tokens.NextIsNotRawText()
	}
	m.element()
	m.commonAttributes()
	m.readControl()
	if shape := m.refs.doc.Shape; shape != nil && m.svgDepth == 0 {
		shape.startTag(&m.tag, m.refs)
	}
	m.textOf = name
	m.text.open(&m.tag, m.svgDepth > 0)
	if selfClosing && m.followsXMLRules() {
		m.endTag(name)
	}
}

func (m *markup) endTag(name string) {
	if name == "svg" && m.svgDepth > 0 {
		m.svgDepth--
	}
	m.endControl(name)
	if name == "object" || name == "applet" || name == "ruffle-object" {
		m.endObject()
	}
	if shape := m.refs.doc.Shape; shape != nil {
		shape.endTag()
	}
	m.textOf = ""
	m.text.close(name)
}

func (m *markup) characters() {
	if shape := m.refs.doc.Shape; shape != nil && m.textOf == "script" {
		shape.inlineScript(m.tokens.Raw())
	} else if shape != nil {
		shape.text(m.tokens.Raw())
	}
	switch m.textOf {
	case "script":
		m.inlineScript(m.tokens.Raw())
	case "style":
		scanCSS(m.tokens.Text(), m.refs)
	case "title":
		if !m.hasTitle && m.svgDepth == 0 {
			title := visibleText{}
			title.write(m.tokens.Text())
			m.title, m.hasTitle = truncate(title.String(), maxTitleBytes), true
		}
	default:
		text := m.tokens.Text()
		m.addAnchorText(text)
		m.addButtonText(text)
		m.text.write(text)
		m.refs.characters.add(text)
	}
}

// srcdoc scans a frame that is written out in an attribute. It shares the page's base.
func (m *markup) srcdoc(source string) {
	if m.depth == maxSrcdocDepth {
		m.refs.doc.Cut = true
		return
	}
	frame := markup{refs: m.refs, depth: m.depth + 1}
	frame.refs.encoding = nil
	frame.scan(strings.NewReader(source))
}
