package extract

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tdewolff/parse/v2/css"
)

// A Subset holds the characters for which a browser loads a font, as its unicode-range says.
type Subset struct{ ranges []characterRange }

type characterRange struct{ first, last rune }

// HasAny reports whether any of the sorted characters is in the subset.
func (s *Subset) HasAny(characters []rune) bool {
	return slices.ContainsFunc(s.ranges, func(r characterRange) bool {
		at, _ := slices.BinarySearch(characters, r.first)
		return at < len(characters) && characters[at] <= r.last
	})
}

// union returns the subset of a file that two rules name. Nil stands for all characters.
func (s *Subset) union(other *Subset) *Subset {
	if s == other {
		return s
	}
	if s == nil || other == nil || len(s.ranges)+len(other.ranges) > maxSubsetRanges {
		return nil
	}
	return &Subset{slices.Concat(s.ranges, other.ranges)}
}

// parseSubset returns nil for an invalid value, which browsers ignore.
func parseSubset(value string) *Subset {
	subset := new(Subset)
	for item := range strings.SplitSeq(strings.ToLower(value), ",") {
		digits, ok := strings.CutPrefix(item, "u+")
		from, to, isInterval := strings.Cut(digits, "-")
		if !isInterval {
			from, to = strings.ReplaceAll(digits, "?", "0"), strings.ReplaceAll(digits, "?", "f")
		}
		first, firstErr := strconv.ParseUint(from, 16, 24)
		last, lastErr := strconv.ParseUint(to, 16, 24)
		if !ok || firstErr != nil || lastErr != nil || first > last || last > unicode.MaxRune || len(subset.ranges) == maxSubsetRanges {
			return nil
		}
		subset.ranges = append(subset.ranges, characterRange{rune(first), rune(last)})
	}
	return subset
}

// A fontFace is an open @font-face rule. Its files wait for its end, since the range may follow them.
type fontFace struct {
	files        []string
	unicodeRange []byte // without white space and comments
	inRange      bool
}

// take reads a token of the declaration that began with the given word.
func (f *fontFace) take(token css.TokenType, text, firstWord []byte) {
	switch token {
	case css.WhitespaceToken, css.CommentToken:
	case css.SemicolonToken, css.RightBraceToken:
		f.inRange = false
	case css.ColonToken:
		f.inRange = strings.EqualFold(string(firstWord), "unicode-range")
		if f.inRange {
			f.unicodeRange = nil
		}
	default:
		if f.inRange {
			f.unicodeRange = append(f.unicodeRange, text...)
		}
	}
}

func (s *cssScanner) endFontFace() {
	if s.fontFace == nil {
		return
	}
	subset := parseSubset(string(s.fontFace.unicodeRange))
	for _, file := range s.fontFace.files {
		s.refs.addRef(file, Ref{Kind: Font, Subset: subset})
	}
	s.fontFace = nil
}
