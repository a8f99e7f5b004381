package seeds

import (
	"errors"
	"strings"
)

// maxRowLines bounds a quoted cell, so that a stray quote costs one line and not the rest of the file.
const maxRowLines = 100

// A row is a record of a table or a line of a list. It is split here since
// encoding/csv can neither look ahead nor recover from an unclosed quote.
type row struct {
	line  // its first
	lines int
	cells []string
	err   error
}

// cutRow splits the row that starts at the given line of the look-ahead.
// With no separator, the line is its only cell.
func cutRow(l *lines, at int, separator byte) row {
	r := row{line: l.ahead[at], lines: 1}
	switch {
	case isComment(r.text):
		return r
	case r.tooLong:
		r.err = errLongLine
		return r
	case separator == 0:
		r.cells = []string{strings.TrimFunc(r.text, isBlank)}
		return r
	}
	for text, n := r.text, 1; ; n++ {
		cells, closed := splitCells(text, separator)
		if closed && cells != nil {
			r.cells, r.lines = cells, n
			return r
		}
		if closed || n == maxRowLines || len(text) > maxLineBytes || !l.has(at+n+1) {
			r.err = errors.New(`a quoted cell is not closed; end it with ", and double any " inside it`)
			return r
		}
		text += "\n" + l.ahead[at+n].text
	}
}

// splitCells reports false if text ends inside quotes. It returns no cells if
// a quote that was opened on one line is only met by the start of another cell.
func splitCells(text string, separator byte) (cells []string, closed bool) {
	for more := true; more; {
		quoted := ""
		if inner, ok := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); ok {
			if quoted, text, ok = cutQuoted(inner); !ok {
				return nil, false
			}
		}
		var bare string
		bare, text, more = strings.Cut(text, string(separator))
		if strings.Contains(quoted, "\n") && strings.TrimSpace(bare) != "" {
			return nil, true
		}
		cells = append(cells, strings.TrimFunc(quoted+bare, isBlank))
	}
	return cells, true
}

func cutQuoted(s string) (cell, rest string, ok bool) {
	for i := 0; i < len(s); i++ {
		if strings.HasPrefix(s[i:], `""`) {
			i++
		} else if s[i] == '"' {
			return strings.ReplaceAll(s[:i], `""`, `"`), s[i+1:], true
		}
	}
	return "", "", false
}

// isComment includes the fence round a list pasted from Markdown, but not
// the header of a table whose first column is called "#".
func isComment(text string) bool {
	text = strings.TrimLeftFunc(text, isBlank)
	rest, ok := strings.CutPrefix(text, "#")
	isHeader := rest != "" && strings.ContainsAny(rest[:1], separators) && strings.Contains(strings.ToLower(rest), "url") &&
		!strings.ContainsAny(rest, ":/")
	return ok && !isHeader || strings.HasPrefix(text, "```") && !strings.Contains(text, ".")
}

// isEmpty is also true of a spreadsheet's row of bare separators.
func (r row) isEmpty() bool {
	for _, cell := range r.cells {
		if strings.Trim(cell, separators+`" `) != "" {
			return false
		}
	}
	return r.err == nil
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}
