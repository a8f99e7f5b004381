package seeds

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineBytes = 64 << 10

var errLongLine = fmt.Errorf("the line is longer than %d KiB; put each URL on a line of its own", maxLineBytes>>10)

type line struct {
	number  int
	text    string
	tooLong bool // text is only its start
}

// lines is a file's lines that are not blank, with look-ahead.
type lines struct {
	scanner *bufio.Scanner
	ahead   []line
	count   int

	overlong bool // the latest token was cut short, and the rest of its line is to be skipped
}

// decode returns a file as UTF-8.
func decode(r io.Reader) *bufio.Reader {
	return bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
}

func newLines(text io.Reader) *lines {
	l := &lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(nil, 2*maxLineBytes)
	l.scanner.Split(l.split)
	return l
}

// has reports whether n lines are left, and reads that far ahead.
func (l *lines) has(n int) bool {
	for skipping := l.overlong; len(l.ahead) < n && l.scanner.Scan(); skipping = l.overlong {
		if skipping {
			continue
		}
		l.count++
		if text := l.scanner.Text(); strings.TrimFunc(text, isBlank) != "" {
			l.ahead = append(l.ahead, line{l.count, text, l.overlong})
		}
	}
	return len(l.ahead) >= n
}

func (l *lines) drop(n int) { l.ahead = l.ahead[:copy(l.ahead, l.ahead[n:])] }

func (l *lines) err() error {
	if err := l.scanner.Err(); err != nil {
		return fmt.Errorf("reading seeds after line %d: %w", l.count, err)
	}
	return nil
}

// split ends lines at LF, CRLF or a bare CR, and hands over a long one in pieces.
func (l *lines) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.IndexAny(data[:min(len(data), maxLineBytes)], "\r\n")
	switch {
	case end < 0 && len(data) >= maxLineBytes:
		l.overlong = true
		return maxLineBytes, data[:maxLineBytes], nil
	case end < 0 && atEOF && len(data) > 0 && l.scanner.Err() == nil: // half a line would be a wrong seed
		end, advance = len(data), len(data)
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		advance = end + 2
	default:
		advance = end + 1
	}
	l.overlong = false
	return advance, data[:end], nil
}
