package seeds

import (
	"regexp"
	"slices"
	"strings"
)

const (
	linkText    = `\[(?:\\.|[^\[\]]|\[[^\[\]]*\])*\]`
	destination = `<[^<>]*>|(?:\\.|[^\s()]|\((?:[^\s()]|\([^\s()]*\))*\))*`
	linkTitle   = `(?:\s+(?:"(?:\\.|[^"])*"|'[^']*'|\([^()]*\)))?`
	itemMarker  = `(?:(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?|>\s*)`
)

var (
	// markdownLink matches a comment, an inline link or image, a URL in angle brackets or backticks, or a bare one.
	markdownLink = regexp.MustCompile(`<!--.*?-->|(?P<image>!?)` + linkText + `\(\s*(?P<inline>` + destination + `)` + linkTitle + `\s*\)` +
		"|[<`]" + `(?P<enclosed>(?i:https?)://[^\s<>` + "`]+)[>`]" + `|(?P<bare>(?i:https?://|\bwww\.)[^\s<>"“”` + "`]+)")
	itemStart      = regexp.MustCompile(`^` + itemMarker + `+`)
	markdownEscape = regexp.MustCompile(`\\([[:punct:]])`)

	inlineLinkSign = regexp.MustCompile(`(?i)\]\(<?(https?://|www\.)`)
	// lineSign matches a list's item, a quotation, a table's row or a link's definition that has a URL.
	lineSign = regexp.MustCompile(`(?i)^(` + itemMarker + `|\||\[[^\]]+\]:).*(https?://|www\.)|^` + itemMarker + `[\w-]+\.[a-z]\S+$`)
)

// isMarkdown judges by the start of a file. A table may have Markdown in a cell.
func isMarkdown(l *lines) bool {
	l.has(sampleLines)
	hasSign := slices.ContainsFunc(l.ahead, func(line line) bool { return hasMarkdownSign(line.text) })
	if !hasSign || checkIsText(l.ahead) != nil {
		return false
	}
	for _, separator := range []byte(separators) {
		s := takeSample(l, separator)
		header, _ := s.namedHeader()
		if len(header.cells) > 1 || s.tableScore() >= sampleLines && !slices.ContainsFunc(s.body, hasMarkdownBeforeCells) {
			return false
		}
	}
	return true
}

// hasMarkdownBeforeCells reports whether a row is a line of Markdown that only happens to have a separator.
func hasMarkdownBeforeCells(r row) bool { return hasMarkdownSign(r.cell(0)) }

func hasMarkdownSign(text string) bool {
	text = strings.TrimFunc(text, isBlank)
	return !isComment(text) && (inlineLinkSign.MatchString(text) || lineSign.MatchString(text))
}

// readMarkdown yields every link of the notes, and passes over their prose.
func readMarkdown(l *lines, yield func(Seed, error) bool) {
	for ; l.has(1); l.drop(1) {
		line := l.ahead[0]
		if line.tooLong {
			if !yield(Seed{}, &BadLine{Line: line.number, Text: shorten(line.text), Err: errLongLine}) {
				return
			}
			continue
		}
		for _, link := range markdownLinks(strings.TrimFunc(line.text, isBlank)) {
			if !yield(seedAt(line.number, link)) {
				return
			}
		}
	}
	if err := l.err(); err != nil {
		yield(Seed{}, err)
	}
}

func markdownLinks(text string) (links []string) {
	text = itemStart.ReplaceAllString(text, "")
	if alone := strings.TrimSpace(cutComment(text)); standsAlone(alone) {
		return []string{unescapeMarkdown(alone)}
	}
	if strings.HasPrefix(text, "|") {
		text = strings.ReplaceAll(text, "|", " | ")
	}
	for _, match := range markdownLink.FindAllStringSubmatch(text, -1) {
		group := func(name string) string { return match[markdownLink.SubexpIndex(name)] }
		inline := strings.Trim(group("inline"), "<>")
		switch {
		case group("image") != "":
		case strings.Contains(inline, "//") || strings.HasPrefix(inline, "www."): // any other leads to a place in the notes
			links = append(links, unescapeMarkdown(inline))
		case group("enclosed") != "":
			links = append(links, group("enclosed"))
		case group("bare") != "" && !isComment(text): // after #, it is a seed that is switched off
			links = append(links, unescapeMarkdown(trimSentence(group("bare"))))
		}
	}
	return links
}

// standsAlone reports whether a text is one seed, as in a plain list. Then any punctuation is the URL's own.
func standsAlone(text string) bool {
	isMarkup := text == "" || strings.ContainsAny(text[:1], "#*_~([!|<`") || strings.Contains(text, "](")
	if isMarkup || strings.ContainsFunc(text, isBlank) {
		return false
	}
	return strings.Contains(text, "//") || !strings.HasSuffix(text, ".") && confidenceOf(text) == surelyURL
}

// trimSentence removes the punctuation that follows a URL in prose. Brackets that the URL itself opened stay.
func trimSentence(url string) string {
	unopened := map[byte]int{
		')': strings.Count(url, ")") - strings.Count(url, "("),
		']': strings.Count(url, "]") - strings.Count(url, "["),
	}
	for {
		url = strings.TrimRight(url, ".,;:!?*_~'’")
		last := url[len(url)-1]
		if unopened[last] <= 0 {
			return url
		}
		unopened[last]--
		url = url[:len(url)-1]
	}
}

func unescapeMarkdown(url string) string {
	return strings.ReplaceAll(markdownEscape.ReplaceAllString(url, "$1"), "&amp;", "&")
}
