package feeds

import (
	"bytes"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

// A tag has its names in lower case, and only the attributes that matter here.
type tag struct {
	prefix, name string
	attr         map[string]string
	rss1         bool // it declares the namespace of RSS 0.90 or 1.0
}

func readTag(s *xmlscan.Scanner) tag {
	var t tag
	t.prefix, t.name = xmlscan.SplitName(s.Name)
	for _, a := range s.Attrs {
		switch a.Name {
		case "href", "rel", "url", "src", "ispermalink", "rdf:about", "rdf:resource", "xml:base":
			if t.attr == nil {
				t.attr = map[string]string{}
			}
			t.attr[a.Name] = string(bytes.TrimSpace(a.Value))
		default:
			t.rss1 = t.rss1 || bytes.Contains(a.Value, []byte("purl.org/rss/1.0")) ||
				bytes.Contains(a.Value, []byte("netscape.com/rdf/simple"))
		}
	}
	return t
}

func isRoot(t tag) bool {
	switch t.name {
	case "urlset", "sitemapindex", "rss", "feed":
		return true
	}
	return t.name == "rdf" && t.rss1
}

// leftOpen reports the HTML elements that stand unclosed in sloppy descriptions.
func leftOpen(t tag) bool {
	switch t.name {
	case "br", "hr", "img", "p", "li":
		return true
	}
	return false
}
