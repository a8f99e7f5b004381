package extract

import (
	"io"
	"mime"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

const utf8Name = "utf-8"

var (
	metaCharset = regexp.MustCompile(`(?i)<meta\s[^<>]*charset\s*=`)
	cssCharset  = regexp.MustCompile(`^@charset "([\w.:-]+)";`)
)

// htmlEncoding names a page's encoding. The library reads only 1,024 bytes and
// Chrome the whole head, so the library is given the part that decides.
func htmlEncoding(start []byte, contentType string) string {
	_, name, certain := charset.DetermineEncoding(start, contentType)
	if certain {
		return name
	}
	decisive := slices.IndexFunc(start, func(c byte) bool { return c >= utf8.RuneSelf })
	if meta := metaCharset.FindIndex(start); meta != nil {
		decisive = meta[0]
	}
	_, name, _ = charset.DetermineEncoding(start[max(decisive, 0):], "")
	return name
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
	enc := unicode.UTF8
	if legacy, err := htmlindex.Get(name); err == nil && name != utf8Name {
		enc, refs.encoding = legacy, legacy
	}
	if legacy, err := htmlindex.Get(src.QueryEncoding); err == nil && !strings.HasPrefix(src.QueryEncoding, "UTF-") {
		refs.encoding = legacy
	}
	return transform.NewReader(in, unicode.BOMOverride(enc.NewDecoder())), refs
}
