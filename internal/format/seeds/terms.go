package seeds

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const maxTerms = 1_000_000

// Terms reads search terms, one on each line.
func Terms(r io.Reader) (terms []string, err error) {
	l := newLines(decode(r))
	for ; l.has(1); l.drop(1) {
		switch line := l.ahead[0]; {
		case line.tooLong || len(terms) == maxTerms:
			return nil, fmt.Errorf("line %d is over the limit of %d KiB, or of %d terms", line.number, maxLineBytes>>10, maxTerms)
		case strings.ContainsAny(line.text, "\x00"+string(utf8.RuneError)):
			return nil, fmt.Errorf("line %d is not in UTF-8: save the file as that", line.number)
		default:
			terms = append(terms, strings.TrimFunc(line.text, isBlank))
		}
	}
	if len(terms) == 0 {
		return nil, cmp.Or(l.err(), errors.New("the file is empty: put one term on each line"))
	}
	return terms, l.err()
}
