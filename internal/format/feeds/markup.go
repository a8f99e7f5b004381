package feeds

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// newTokenizer returns HTML's tokenizer, because encoding/xml gives up at the
// first stray control character or "<", and real feeds are full of them.
func newTokenizer(r io.Reader) *html.Tokenizer {
	z := html.NewTokenizer(r)
	z.AllowCDATA(true)
	z.SetMaxBuf(maxToken)
	return z
}

// A tag has its names in lower case, and only the attributes that matter here.
type tag struct {
	prefix, name string
	attr         map[string]string
	rss1         bool // it declares the namespace of RSS 0.90 or 1.0
}

func readTag(z *html.Tokenizer) tag {
	z.NextIsNotRawText() // <title> and its like are ordinary elements in XML
	name, more := z.TagName()
	t := tag{name: string(name)}
	if prefix, local, ok := strings.Cut(t.name, ":"); ok {
		t.prefix, t.name = prefix, local
	}
	for more {
		var key, value []byte
		key, value, more = z.TagAttr()
		switch string(key) {
		case "href", "rel", "url", "ispermalink", "rdf:about", "xml:base":
			if t.attr == nil {
				t.attr = map[string]string{}
			}
			t.attr[string(key)] = string(bytes.TrimSpace(value))
		default:
			t.rss1 = t.rss1 || bytes.Contains(value, []byte("purl.org/rss/1.0")) ||
				bytes.Contains(value, []byte("netscape.com/rdf/simple"))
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

// An entity needs its semicolon, or "?a=1&copy=2" would gain a copyright sign.
var entity = regexp.MustCompile(`&#?[0-9A-Za-z]+;`)

func appendText(text, raw []byte) []byte {
	if data, ok := bytes.CutPrefix(raw, []byte("<![CDATA[")); ok {
		return append(text, bytes.TrimSuffix(data, []byte("]]>"))...)
	}
	if bytes.IndexByte(raw, '&') < 0 {
		return append(text, raw...)
	}
	return append(text, entity.ReplaceAllFunc(raw, func(name []byte) []byte {
		plain := html.UnescapeString(string(name))
		if len(plain) > 1 && strings.HasSuffix(plain, ";") {
			return name // only its start is an entity, as in "&region;"
		}
		return []byte(plain)
	})...)
}
