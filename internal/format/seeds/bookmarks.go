package seeds

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// maxTagBytes leaves room for a bookmark's icon, which stands in its tag.
const maxTagBytes = 16 << 20

var (
	htmlStart = regexp.MustCompile(`(?i)^\s*<(!doctype\s+(netscape-bookmark|html)|(html|head|meta|title|body|h1|dl|dt|ul|ol|li|p|a)[\s>])`)
	// The others, such as place: and javascript:, are the browser's own and name no page.
	pageScheme = regexp.MustCompile(`(?i)^(https?|ftps?|file):`)
)

// isBookmarks tells HTML from Markdown that starts with a tag.
func isBookmarks(text *bufio.Reader) bool {
	start, _ := text.Peek(text.Size()) // the next read meets any error
	return htmlStart.Match(start) && (bytes.Contains(bytes.ToLower(start), []byte("<!doctype")) || !inlineLinkSign.Match(start))
}

// readBookmarks yields the links of a browser's exported bookmarks, or of any other HTML.
func readBookmarks(text io.Reader, yield func(Seed, error) bool) {
	tokens := html.NewTokenizer(text)
	tokens.SetMaxBuf(maxTagBytes)
	number := 1
	for token := tokens.Next(); token != html.ErrorToken; token = tokens.Next() {
		at := number
		number += countLineEnds(tokens.Raw())
		if token != html.StartTagToken && token != html.SelfClosingTagToken {
			continue
		}
		if href := hrefOf(tokens); pageScheme.MatchString(href) && !yield(seedAt(at, href)) {
			return
		}
	}
	if err := tokens.Err(); !errors.Is(err, io.EOF) {
		yield(Seed{}, fmt.Errorf("reading seeds after line %d: %w", number, err))
	}
}

func countLineEnds(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}

// hrefOf returns "" unless the current tag is a link.
func hrefOf(tokens *html.Tokenizer) string {
	name, more := tokens.TagName()
	for more && string(name) == "a" {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		if string(key) == "href" {
			return strings.TrimSpace(string(value))
		}
	}
	return ""
}
