package extract

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A utf8Decoder copies valid text in bulk. The library's decoder, which goes byte by byte, gets only what needs repair.
type utf8Decoder struct{ transform.NopResetter }

func (utf8Decoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	whole := min(len(src), len(dst))
	for back := 1; back <= utf8.UTFMax && whole > 0 && src[whole-1] >= utf8.RuneSelf; back++ { // the last character may be cut
		whole--
		if utf8.RuneStart(src[whole]) {
			break
		}
	}
	if !utf8.Valid(src[:whole]) {
		whole = 0
	}
	copy(dst, src[:whole])
	nDst, nSrc, err = unicode.UTF8.NewDecoder().Transform(dst[whole:], src[whole:], atEOF)
	return whole + nDst, whole + nSrc, err
}
