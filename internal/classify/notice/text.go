package notice

import (
	"strings"
	"unicode"
)

// firstWide is where the scripts begin in which one character says about as much as three letters.
const firstWide = '\u2e80'

// Length measures text in letters, so that a limit means the same in every script. A run of white space is one letter.
// It stops counting beyond limit.
func Length(text string, limit int) (length int) {
	gap := false
	for _, c := range text {
		if unicode.IsSpace(c) {
			gap = length > 0
			continue
		}
		if gap {
			length++
			gap = false
		}
		length++
		if c >= firstWide {
			length += 2
		}
		if length > limit {
			break
		}
	}
	return length
}

// IsWithin reports whether text has at most limit letters. A long text costs no more than a short one.
func IsWithin(text string, limit int) bool { return Length(text, limit) <= limit }

// Fold puts text in the form in which phrases are written: lower case, single spaces and plain apostrophes.
func Fold(text string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(text), " ")), "’", "'")
}

// sentences splits a folded line, and drops the punctuation at the end of each part.
func sentences(line string) (found []string) {
	for sentence := range strings.SplitSeq(sentenceEnds.Replace(line), "\n") {
		if sentence = strings.TrimFunc(sentence, isNoWord); sentence != "" {
			found = append(found, sentence)
		}
	}
	return found
}

var sentenceEnds = strings.NewReplacer(
	". ", "\n", "! ", "\n", "? ", "\n", "…", "\n", "。", "\n", "！", "\n", "？", "\n", "।", "\n",
	" | ", "\n", " - ", "\n", " – ", "\n", " — ", "\n", " · ", "\n", " › ", "\n",
)

func isNoWord(c rune) bool { return !unicode.In(c, unicode.Letter, unicode.Number, unicode.Mark) }
