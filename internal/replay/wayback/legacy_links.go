package wayback

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const maxEscapedPage = 16 << 20

var urlAttribute = regexp.MustCompile(`(?i)\b(?:href|src|action|poster|background|data)\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)`)

// withLinksEscaped returns a page with the letters in its links escaped as a browser would send them.
// The rewriter reads every link as UTF-8, and so would make the same address of all those in another encoding.
func withLinksEscaped(body io.Reader, contentType string) io.Reader {
	page, _ := io.ReadAll(io.LimitReader(body, maxEscapedPage)) // as much as there is
	if utf8.Valid(page) {
		return io.MultiReader(bytes.NewReader(page), body)
	}
	encoding, _, _ := charset.DetermineEncoding(page, contentType)
	page = urlAttribute.ReplaceAllFunc(page, func(link []byte) []byte {
		if utf8.Valid(link) {
			return link
		}
		path, query, hasQuery := bytes.Cut(link, []byte("?"))
		path, _ = encoding.NewDecoder().Bytes(path) // a bad byte becomes a replacement character
		if !hasQuery {
			return escapeHighBytes(path)
		}
		return escapeHighBytes(bytes.Join([][]byte{path, query}, []byte("?")))
	})
	return io.MultiReader(bytes.NewReader(page), body)
}

func escapeHighBytes(text []byte) (escaped []byte) {
	for _, b := range text {
		if b >= utf8.RuneSelf {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return escaped
}
