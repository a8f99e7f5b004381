package extract

import (
	"bytes"
	"math/bits"
	"unicode/utf8"
)

// A characterSet has one bit for each character beyond ASCII.
type characterSet []uint64

func (s *characterSet) add(text []byte) {
	for i := 0; i < len(text); {
		if text[i] < utf8.RuneSelf {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		i += size
		if lacking := int(r/64) + 1 - len(*s); lacking > 0 {
			*s = append(*s, make([]uint64, lacking)...)
		}
		(*s)[r/64] |= 1 << (r % 64)
	}
}

// addCSSString takes a string token, which may be generated content.
func (s *characterSet) addCSSString(token []byte) {
	if bytes.IndexByte(token, '\\') >= 0 {
		token = []byte(cssString(string(token)))
	}
	s.add(token)
}

func (s *characterSet) sorted() (characters []rune) {
	for i, word := range *s {
		for ; word != 0; word &= word - 1 {
			characters = append(characters, rune(64*i+bits.TrailingZeros64(word)))
		}
	}
	return characters
}
