package extract

import (
	"bytes"
	"strings"

	"github.com/tdewolff/parse/v2/css"
)

// A declaration holds the images that one property is given, until the next declaration shows whether any browser loads them.
type declaration struct {
	property []byte
	files    []string
	isInline bool // it has an image in a data: URL
	isOdd    bool // it is !important, or written so that some of today's browsers may ignore it
}

func (d *declaration) take(token css.TokenType, text []byte) {
	isOtherFunction := token == css.FunctionToken && string(text) != "linear-gradient("
	d.isOdd = d.isOdd || token == css.DelimToken || isOtherFunction
}

func (d *declaration) addImage(url string) {
	d.isInline = d.isInline || strings.HasPrefix(url, "data:")
	d.files = append(d.files, url)
}

// replaces reports whether the declaration before d is only a fallback, for browsers that could not show an inline image.
// An icon set has hundreds of those, which a server may have to draw one by one.
func (d *declaration) replaces(before *declaration) bool {
	return d.isInline && len(d.files) == 1 && !d.isOdd && !before.isOdd && bytes.Equal(d.property, before.property)
}

// endDeclaration decides on the declaration before the one that has ended.
func (s *cssScanner) endDeclaration() {
	s.current.property = s.firstWord
	if !s.current.replaces(&s.previous) {
		for _, url := range s.previous.files {
			s.refs.add(url, Image)
		}
	}
	s.previous, s.current = s.current, declaration{}
}
