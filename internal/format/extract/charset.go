package extract

import (
	"bytes"
	"io"
	"mime"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

const utf8Name = "utf-8"

var (
	contentCharset = regexp.MustCompile(`(?i)charset\s*=\s*["']?([^\s"';]+)`)
	cssCharset     = regexp.MustCompile(`^@charset "([\w.:-]+)";`)
)

// htmlEncoding names a page's encoding. The library looks for a meta element in only 1,024 bytes, and Chrome in the whole head.
func htmlEncoding(start []byte, contentType string) string {
	const longestMark = 3
	if _, name, certain := charset.DetermineEncoding(start[:min(len(start), longestMark)], contentType); certain {
		return name
	}
	if name := metaEncoding(start); name != "" {
		return name
	}
	if looksLikeUTF8(start) {
		return utf8Name
	}
	return "windows-1252"
}

// metaEncoding returns the first known encoding that a meta element declares, or "".
// What only looks like one, in a comment, a script or an attribute, does not count.
func metaEncoding(start []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(start))
	var t tag
	for token := tokens.Next(); token != html.ErrorToken; token = tokens.Next() {
		if token != html.StartTagToken && token != html.SelfClosingTagToken {
			continue
		}
		if !t.read(tokens) {
			break
		}
		if t.name == "noscript" { // as in Chrome's search for the encoding
			tokens.NextIsNotRawText()
		}
		if t.name != "meta" {
			continue
		}
		switch _, name := charset.Lookup(charsetLabel(&t)); name {
		case "":
		case "utf-16le", "utf-16be": // then the element could not have been read
			return utf8Name
		case "x-user-defined":
			return "windows-1252"
		default:
			return name
		}
	}
	return ""
}

func charsetLabel(meta *tag) string {
	if label, ok := meta.lookup("charset"); ok {
		return label
	}
	match := contentCharset.FindStringSubmatch(meta.get("content"))
	if match == nil || !strings.EqualFold(meta.get("http-equiv"), "content-type") {
		return ""
	}
	return match[1]
}

// looksLikeUTF8 judges by the KiB that starts at the first byte beyond ASCII.
func looksLikeUTF8(start []byte) bool {
	first := bytes.IndexFunc(start, func(r rune) bool { return r >= utf8.RuneSelf })
	if first < 0 {
		return false
	}
	sample := start[first:min(len(start), first+1024)]
	for len(sample) > 0 && utf8.FullRune(sample) { // the last character may be cut
		r, size := utf8.DecodeRune(sample)
		if r == utf8.RuneError && size == 1 {
			return false
		}
		sample = sample[size:]
	}
	return true
}

// xmlEncoding names the encoding of an XML document.
func xmlEncoding(start []byte, contentType, fallback string) string {
	return declaredEncoding(start, contentType, xmlscan.DeclaredCharset(start), fallback)
}

// cssEncoding names the encoding of a style sheet.
func cssEncoding(start []byte, contentType, referrerEncoding string) string {
	declared := ""
	if match := cssCharset.FindSubmatch(start); match != nil {
		declared = string(match[1])
	}
	return declaredEncoding(start, contentType, declared, referrerEncoding)
}

// declaredEncoding names the encoding of CSS or XML, in their standards' order:
// a byte order mark, the Content-Type, the document's own declaration, the referrer's, UTF-8.
func declaredEncoding(start []byte, contentType, declared, referrerEncoding string) string {
	if _, name, hasMark := charset.DetermineEncoding(start, ""); hasMark {
		return name
	}
	_, params, _ := mime.ParseMediaType(contentType) // a bad one declares nothing
	for _, label := range []string{params["charset"], declared, referrerEncoding} {
		if enc, name := charset.Lookup(label); enc != nil {
			return name
		}
	}
	return utf8Name
}

// decode returns the body as UTF-8, and the resolver for its references.
func decode(in *input, name string, src Source, found *collector) (io.Reader, resolver) {
	found.doc.Encoding = name
	refs := resolver{collector: found, base: src.URL}
	var decoder transform.Transformer = utf8Decoder{}
	if legacy, err := htmlindex.Get(name); err == nil && name != utf8Name {
		decoder, refs.encoding = legacy.NewDecoder(), legacy
	}
	if legacy, err := htmlindex.Get(src.QueryEncoding); err == nil && !strings.HasPrefix(src.QueryEncoding, "UTF-") {
		refs.encoding = legacy
	}
	return transform.NewReader(in, unicode.BOMOverride(decoder)), refs
}
