package xmlscan

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// DeclaredCharset returns the encoding that the XML declaration at start names, or "".
func DeclaredCharset(start []byte) string {
	if match := declaration.FindSubmatch(start); match != nil {
		return string(match[1])
	}
	return ""
}

// ToUTF8 decodes r, whose first bytes are start, by its byte order mark or else by its XML declaration.
func ToUTF8(r io.Reader, start []byte) io.Reader {
	enc := encoding.Nop
	// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
	if declared, name := charset.Lookup(DeclaredCharset(start)); declared != nil && !strings.HasPrefix(name, "utf-") {
		enc = declared
	}
	return transform.NewReader(r, unicode.BOMOverride(enc.NewDecoder()))
}

// Trim decodes body by its byte order mark, if it has one, and removes the mark and surrounding white space.
func Trim(body []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), body) // bad input is replaced, not refused
	return bytes.TrimSpace(text)
}
