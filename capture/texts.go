package capture

import "strings"

const textType = "text/plain; charset=utf-8"

// keepTexts keeps what the page showed by itself and, for search, what else a reader can bring to light.
func (p *pageCapture) keepTexts() error {
	if err := p.source.keep(&p.page, "text", textType, []byte(p.text)); err != nil {
		return err
	}
	if more := linesWithOtherWords(p.text, p.otherTexts); more != "" {
		return p.source.keep(&p.page, "moreText", textType, []byte(more))
	}
	return nil
}

// linesWithOtherWords returns those of others that have a word which neither text nor an earlier line has.
func linesWithOtherWords(text string, others []string) string {
	const maxBytes = 1 << 20
	if len(others) == 0 {
		return ""
	}
	seen := map[string]bool{}
	addWords := func(line string) (anyNew bool) {
		before := len(seen)
		for word := range strings.FieldsSeq(strings.ToLower(line)) {
			seen[word] = true
		}
		return len(seen) > before
	}
	addWords(text)
	var lines strings.Builder
	for _, other := range others {
		for line := range strings.SplitSeq(other, "\n") {
			if lines.Len() < maxBytes && addWords(line) {
				lines.WriteString(line + "\n")
			}
		}
	}
	return lines.String()
}
