package seeds

import (
	"fmt"
	"slices"
	"strings"
)

// A sample is the start of a file, as one separator splits it.
type sample struct {
	separator byte
	head      []row // before the first URL
	body      []row // that hold a URL
}

func takeSample(l *lines, separator byte) sample {
	s := sample{separator: separator}
	for at := 0; at < sampleLines && l.has(at+1); {
		r := cutRow(l, at, separator)
		at += r.lines
		switch {
		case r.isEmpty():
		case slices.ContainsFunc(r.cells, func(cell string) bool { return confidenceOf(cutComment(cell)) > notURL }):
			s.body = append(s.body, r)
		case s.body == nil:
			s.head = append(s.head, r)
		}
	}
	return s
}

// tableScore weighs the signs that the file is a table with this separator, and is
// 0 if it is none. URLs may hold commas and semicolons, so their presence is no sign.
func (s sample) tableScore() int {
	splitRows, even := 0, len(s.body) > 0
	for _, r := range s.body {
		if len(r.cells) > 1 && !couldBeOneURL(r.text) {
			splitRows++
		}
		even = even && len(r.cells) > 1 && len(r.cells) == len(s.body[0].cells)
	}
	score := 0
	if header, ok := s.namedHeader(); ok && len(header.cells) > 1 {
		score += 4 * sampleLines
	}
	if even && len(s.head) > 0 && len(s.head[len(s.head)-1].cells) == len(s.body[0].cells) {
		score += 2 * sampleLines
	}
	if even && splitRows > 0 {
		score += sampleLines
	}
	if score > 0 || 2*splitRows > len(s.body) {
		score += splitRows
	}
	return score
}

// namedHeader finds the row with a heading such as "URL".
func (s sample) namedHeader() (row, bool) {
	for _, r := range slices.Backward(s.head) {
		if slices.ContainsFunc(r.cells, isURLHeading) {
			return r, true
		}
	}
	return row{}, false
}

func (s sample) layout() (layout, error) {
	l := layout{separator: s.separator}
	var columns []int
	if header, ok := s.namedHeader(); ok {
		l.headEnd, columns = header.number, headedColumns(header)
	} else {
		l.headEnd, columns = s.titleEnd(), s.urlColumns()
	}
	if len(columns) > 1 {
		return layout{}, fmt.Errorf(`columns %d and %d of the seeds file both hold URLs; in a header row, name just the one to use "url"`,
			columns[0]+1, columns[1]+1)
	}
	if len(columns) == 1 {
		l.column = columns[0]
	}
	return l, nil
}

// headedColumns prefers "url" itself to headings of the same meaning.
func headedColumns(header row) []int {
	var exact, alike []int
	for column, cell := range header.cells {
		if strings.EqualFold(cell, "url") {
			exact = append(exact, column)
		} else if isURLHeading(cell) {
			alike = append(alike, column)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}

// titleEnd skips a title and a header, but not over a first seed that is mistyped.
func (s sample) titleEnd() int {
	const maxTitleRows = 4
	end := 0
	for i, r := range s.head {
		if s.body == nil || i == maxTitleRows || r.err != nil || slices.ContainsFunc(r.cells, isMeantAsURL) {
			break
		}
		end = r.number
	}
	return end
}

// urlColumns returns the columns that are mostly URLs, of the surest sort that any is.
func (s sample) urlColumns() []int {
	for _, least := range []urlConfidence{surelyURL, maybeURL} {
		counts := map[int]int{}
		most := 0
		for _, r := range s.body {
			for column, cell := range r.cells {
				if confidenceOf(cell) >= least {
					counts[column]++
					most = max(most, counts[column])
				}
			}
		}
		var columns []int
		for column, count := range counts {
			if 2*count >= most && (least == maybeURL || 2*most >= len(s.body)) {
				columns = append(columns, column)
			}
		}
		if columns != nil {
			slices.Sort(columns)
			return columns
		}
	}
	return nil
}
