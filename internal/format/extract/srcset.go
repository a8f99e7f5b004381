package extract

import (
	"iter"
	"regexp"
	"strings"
)

func (r resolver) addSrcset(srcset string) {
	for candidate := range srcsetURLs(srcset) {
		r.add(candidate, Image)
	}
}

var validDescriptors = regexp.MustCompile(`^\s*(\d+w(\s+\d+h)?|\d+h\s+\d+w|\d*\.?\d+([eE][+-]?\d+)?x)?\s*$`)

// srcsetURLs follows HTML's "parse a srcset attribute": a URL may hold commas,
// and a candidate with a bad descriptor is dropped.
func srcsetURLs(srcset string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := srcset; ; {
			rest = strings.TrimLeft(rest, asciiSpace+",")
			if rest == "" {
				return
			}
			end := strings.IndexAny(rest, asciiSpace)
			if end < 0 {
				end = len(rest)
			}
			url, descriptors := rest[:end], ""
			rest = rest[end:]
			if !strings.HasSuffix(url, ",") {
				descriptors, rest = cutDescriptors(rest)
			}
			if validDescriptors.MatchString(descriptors) && !yield(strings.TrimRight(url, ",")) {
				return
			}
		}
	}
}

func cutDescriptors(s string) (descriptors, rest string) {
	inParentheses := false
	for i := range len(s) {
		switch s[i] {
		case '(':
			inParentheses = true
		case ')':
			inParentheses = false
		case ',':
			if !inParentheses {
				return s[:i], s[i+1:]
			}
		}
	}
	return s, ""
}
