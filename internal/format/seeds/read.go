package seeds

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Seed is a URL from a seeds file.
type Seed struct {
	URL           *weburl.URL
	Line          int
	SchemeAssumed bool // none was written
}

// A BadLine is a line of a seeds file that gave no seed.
type BadLine struct {
	Line int
	Text string // shortened if long
	Err  error
}

func (b *BadLine) Error() string { return fmt.Sprintf("line %d: %q: %v", b.Line, b.Text, b.Err) }

func (b *BadLine) Unwrap() error { return b.Err }

// Read streams the seeds of a list with one URL on each line, of a CSV or TSV table
// with a column of URLs, of Markdown, or of a browser's exported bookmarks.
// It yields a *BadLine for each bad line and goes on; any other error is the last.
func Read(r io.Reader) iter.Seq2[Seed, error] {
	return func(yield func(Seed, error) bool) {
		text := decode(r)
		if isBookmarks(text) {
			readBookmarks(text, yield)
			return
		}
		lines := newLines(text)
		if isMarkdown(lines) {
			readMarkdown(lines, yield)
			return
		}
		readRows(lines, yield)
	}
}

// readRows yields the seeds of a list or a table.
func readRows(lines *lines, yield func(Seed, error) bool) {
	layout, err := detectLayout(lines)
	if err != nil {
		yield(Seed{}, err)
		return
	}
	for lines.has(1) {
		row := cutRow(lines, 0, layout.separator)
		lines.drop(row.lines)
		if row.number <= layout.headEnd || row.isEmpty() {
			continue
		}
		seed, err := layout.seedOf(row)
		if err != nil {
			err = &BadLine{Line: row.number, Text: shorten(row.text), Err: err}
		}
		if (seed.URL != nil || err != nil) && !yield(seed, err) {
			return
		}
	}
	if err := lines.err(); err != nil {
		yield(Seed{}, err)
	}
}

// seedAt returns the seed that a link on the given line names, or a *BadLine.
func seedAt(number int, link string) (Seed, error) {
	seed, err := parse(link)
	if err != nil {
		return Seed{}, &BadLine{Line: number, Text: shorten(link), Err: err}
	}
	seed.Line = number
	return seed, nil
}

// seedOf returns neither a URL nor an error for a header that is repeated, as in joined files.
func (l layout) seedOf(r row) (Seed, error) {
	if r.err != nil {
		return Seed{}, r.err
	}
	cell := r.cell(l.column)
	if l.separator == 0 {
		cell = unwrap(cutComment(cell))
	}
	seed, err := parse(cell)
	switch {
	case cell == "":
		return Seed{}, fmt.Errorf("column %d has no URL; fill it in or delete the row", l.column+1)
	case err != nil && isURLHeading(cell):
		return Seed{}, nil
	case err != nil:
		return Seed{}, err
	case l.separator == 0 && strings.ContainsFunc(cell, unicode.IsSpace):
		return Seed{}, errors.New("there is a space in the URL; write it as %20, or put # before a remark")
	}
	seed.Line = r.number
	return seed, nil
}

// cutComment removes a remark after a URL. A fragment's # has no space before it.
func cutComment(s string) string {
	s, _, _ = strings.Cut(s, " #")
	s, _, _ = strings.Cut(s, "\t#")
	return s
}

func shorten(s string) string {
	const limit = 200
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}
