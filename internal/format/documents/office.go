package documents

import (
	"bytes"
	"html"
	"path"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

// partFormatOf returns what reads a part of an Office Open XML or OpenDocument file, or nil if the part has no links.
func partFormatOf(name string) func(part []byte, found *collector) {
	folder, file := path.Split(name)
	switch {
	case path.Ext(file) == ".rels":
		return readRelationships
	case folder == "word/" && wordText.MatchString(file):
		return readWordFields
	case folder == "xl/worksheets/" && path.Ext(file) == ".xml":
		return readFormulas
	case file == "content.xml", name == "styles.xml":
		return readOpenDocument
	default:
		return nil
	}
}

var (
	wordText = regexp.MustCompile(`^(document|footnotes|endnotes|comments|header|footer)\d*\.xml$`)
	// Not templates and the sources of data, which lie on the author's network.
	linkRelationship = regexp.MustCompile(`/(hyperlink|image|audio|video)$`)

	fieldKeyword = []byte("HYPERLINK")
	// A field with a switch before its first argument, as in HYPERLINK \l "top", leads to a place in the document.
	linkField = regexp.MustCompile(`^\s+(?:"([^"]+)"|(https?://[^\s{}]+)[\s}])`)
	// The second group tells a whole URL from one that is joined from pieces.
	linkFormula = regexp.MustCompile(`^\((?:"|&quot;)([^"<]+?)(?:"|&quot;)\s*([,)]|&amp;)`)
)

func newPartScanner(part []byte) *xmlscan.Scanner {
	return xmlscan.NewScanner(xmlscan.ToUTF8(bytes.NewReader(part), part[:min(len(part), sniffBytes)]), 0)
}

// attribute returns the value of the current tag's attribute, whatever its prefix.
func attribute(s *xmlscan.Scanner, name string) string {
	for _, a := range s.Attrs {
		if _, local := xmlscan.SplitName(a.Name); local == name {
			return string(a.Value)
		}
	}
	return ""
}

func readRelationships(part []byte, found *collector) {
	for s := newPartScanner(part); s.Scan(); {
		if s.Kind == xmlscan.StartTag && attribute(s, "targetmode") == "External" && linkRelationship.MatchString(attribute(s, "type")) {
			found.add(attribute(s, "target"))
		}
	}
}

// readWordFields takes the links that are written as fields. Word may split a field's code over many runs.
func readWordFields(part []byte, found *collector) {
	if !bytes.Contains(part, []byte(":instr")) {
		return
	}
	var codes []byte
	inCode := false
	for s := newPartScanner(part); s.Scan(); {
		if s.Kind == xmlscan.Text {
			if inCode {
				codes = s.AppendText(codes, 2*maxURLBytes)
			}
			continue
		}
		_, name := xmlscan.SplitName(s.Name)
		inCode = s.Kind == xmlscan.StartTag && name == "instrtext"
		if s.Kind == xmlscan.StartTag && (name == "fldsimple" || name == "fldchar") {
			codes = append(codes, "\n"+attribute(s, "instr")+"\n"...)
		}
	}
	readFields(codes, found)
}

// readFields takes the HYPERLINK fields in a text.
func readFields(text []byte, found *collector) {
	eachMatch(text, linkField, func(match [][]byte) { found.add(string(match[1]) + string(match[2])) })
}

// readFormulas does not parse a sheet, which may have millions of cells.
func readFormulas(part []byte, found *collector) {
	eachMatch(part, linkFormula, func(match [][]byte) {
		if string(match[2]) != "&amp;" {
			found.add(html.UnescapeString(string(match[1])))
		}
	})
}

// eachMatch tries a pattern on what follows each fieldKeyword, up to the next.
func eachMatch(text []byte, pattern *regexp.Regexp, use func(match [][]byte)) {
	for rest := range piecesAfter(text, fieldKeyword) {
		if match := pattern.FindSubmatch(rest[:min(len(rest), maxURLBytes)]); match != nil {
			use(match)
		}
	}
}

func readOpenDocument(part []byte, found *collector) {
	for s := newPartScanner(part); s.Scan(); {
		if s.Kind != xmlscan.StartTag {
			continue
		}
		// The file counts as a folder, so a relative link leaves it only by "../".
		href := attribute(s, "href")
		if outside, ok := strings.CutPrefix(href, "../"); ok || strings.HasPrefix(href, "/") || strings.Contains(href, "://") {
			found.add(outside)
		}
	}
}
