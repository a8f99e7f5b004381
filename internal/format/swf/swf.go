// Package swf reads the strings of a Flash movie, and what the movie does with them.
// It runs nothing, and holds only one tag at a time.
package swf

import (
	"bytes"
	"errors"
	"io"
	"strings"
)

// A Use is what a movie does with a string.
type Use int

// The uses of a string.
const (
	Mention Use = iota // nothing certain
	Load               // it is the URL of a movie, an image, a sound or variables
	Open               // it is the URL of a page
	Send               // it is the URL to which a form goes
	HTML               // a text field shows it
)

// A String is a constant of a movie.
type String struct {
	Text   string
	Use    Use
	Legacy bool // it is in its author's code page, as before SWF 6, and not in UTF-8
}

// Strings gives these errors along with what it found.
var (
	ErrDamaged  = errors.New("the movie is damaged")
	ErrTooLarge = errors.New("the movie exceeds a limit")
)

// MaxBytes is how much of a movie is read, uncompressed, the movies within it included.
const MaxBytes = 128 << 20

// These limits, with MaxBytes, bound the time and memory that a hostile movie can cost.
const (
	maxTagBytes        = 16 << 20 // of a tag that is parsed and not skipped
	maxWork            = 64 << 20 // bytes of such tags and of their strings, repeats included
	maxStrings         = 200_000
	maxDictionaryBytes = 16 << 20
	maxDepth           = 8 // of sprites and movies within each other
	maxInnerMovies     = 64
)

// HasSignature reports whether a file starts as a movie does.
func HasSignature(start []byte) bool {
	// The bound on the version tells a movie from text that starts with the same letters.
	const lastVersion = 60
	return len(start) >= 4 && strings.IndexByte("FCZ", start[0]) >= 0 && string(start[1:3]) == "WS" &&
		start[3] > 0 && start[3] <= lastVersion
}

// Strings returns a movie's strings in order, each once for each of its uses.
// One with a certain use is not listed as a Mention too, nor is one
// with neither a dot nor a slash: most are the names of variables.
func Strings(r io.Reader) ([]String, error) {
	s := &scan{uses: map[string]uint8{}, bytesLeft: MaxBytes, workLeft: maxWork}
	s.movie(r, 0)
	kept := s.found[:0]
	for _, found := range s.found {
		if found.Use != Mention || s.uses[found.Text] == 1<<Mention {
			kept = append(kept, found)
		}
	}
	return kept, s.err
}

// A scan is one pass over a movie and those within it, which share its limits.
type scan struct {
	found []String
	uses  map[string]uint8 // a bit for each Use
	err   error

	bytesLeft, workLeft int
	innerMovies         int
}

// fail keeps ErrTooLarge over ErrDamaged, since to stop at a limit looks like damage.
func (s *scan) fail(err error) {
	if !errors.Is(s.err, ErrTooLarge) {
		s.err = err
	}
}

func (s *scan) charge(work int) bool {
	if s.workLeft -= work; s.workLeft < 0 {
		s.fail(ErrTooLarge)
	}
	return s.workLeft >= 0
}

func (m *movie) addString(text []byte, use Use) {
	isRelevant := use != Mention || bytes.ContainsAny(text, "./")
	if len(text) == 0 || !isRelevant || !m.charge(len(text)) || m.uses[string(text)]&(1<<use) != 0 {
		return
	}
	if len(m.found) == maxStrings {
		m.fail(ErrTooLarge)
		return
	}
	kept := string(text)
	m.uses[kept] |= 1 << use
	m.found = append(m.found, String{Text: kept, Use: use, Legacy: m.version < 6})
}
