package seeds

import (
	"errors"
	"strings"
)

const (
	separators  = "\t;,"
	sampleLines = 200 // from which a file's layout is judged
)

// A layout says where in a file the URLs stand.
type layout struct {
	separator byte // 0 for a plain list
	column    int
	headEnd   int // the last line of any title and header
}

func detectLayout(l *lines) (layout, error) {
	for l.has(1) && isComment(l.ahead[0].text) {
		l.drop(1)
	}
	l.has(sampleLines)
	if err := checkIsText(l.ahead); err != nil {
		return layout{}, err
	}
	if separator, ok := declaredSeparator(l.ahead); ok {
		l.drop(1)
		return takeSample(l, separator).layout()
	}
	best, bestScore := takeSample(l, 0), 0
	for _, separator := range []byte(separators) {
		s := takeSample(l, separator)
		if score := s.tableScore(); score > bestScore {
			best, bestScore = s, score
		}
	}
	return best.layout()
}

func checkIsText(start []line) error {
	for i, l := range start {
		switch {
		case i == 0 && strings.HasPrefix(l.text, "PK\x03\x04"):
			return errors.New("the seeds file is a workbook, document or ZIP file, not text; save it as CSV (UTF-8) or plain text")
		case i == 0 && (strings.HasPrefix(l.text, `{\rtf`) || strings.HasPrefix(l.text, "%PDF-")):
			return errors.New("the seeds file is a formatted document; save it as plain text")
		case i == 0 && strings.HasPrefix(l.text, "\x1f\ufffd\x08"):
			return errors.New("the seeds file is compressed; unpack it with gunzip")
		case i < 3 && strings.Count(l.text, "\x00") > 2: // a stray one costs only its line
			return errors.New("the seeds file is binary, or UTF-16 with no byte order mark; save it as CSV or plain text in UTF-8")
		}
	}
	return nil
}

// declaredSeparator reads the line "sep=;" with which Excel is told a file's separator.
func declaredSeparator(start []line) (byte, bool) {
	if len(start) == 0 {
		return 0, false
	}
	rest, ok := strings.CutPrefix(strings.ToLower(strings.Trim(start[0].text, `" `)), "sep=")
	if !ok || rest == "" {
		return 0, false
	}
	return rest[0], true
}
