package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/copal-archive/copal/archive"
)

var (
	//go:embed report.html
	pageSource string
	// Style is the reports' style sheet.
	//go:embed report.css
	Style string
)

// Template parses a page in the reports' style. It may call style, number, count, size, duration and moment, besides funcs.
func Template(source string, funcs template.FuncMap) (*template.Template, error) {
	return template.New("report").Funcs(funcs).Funcs(template.FuncMap{
		"style":    func() template.CSS { return template.CSS(Style) },
		"number":   number,
		"size":     func(bytes int64) string { return humanize.Bytes(uint64(bytes)) },
		"count":    count,
		"duration": duration,
		"moment":   func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 UTC") },
	}).Parse(source)
}

type contents struct {
	Name    string
	IsNamed bool // by a person
	*selection
	Statistics *statistics
	Tables     []*table
	Damage     archive.Damage
}

// Failures returns the causes for which pages lack something.
func (c contents) Failures() *table { return tableWithKey(c.Tables, failuresKey) }

// LeftOut returns the reasons for which pages were not captured on purpose.
func (c contents) LeftOut() *table { return tableWithKey(c.Tables, leftOutKey) }

// render fetches each thumbnail as it is written, so only one is in memory at a time.
func render(w io.Writer, c contents, thumbnail func(*card) (template.URL, error)) error {
	page, err := Template(pageSource, template.FuncMap{"thumbnail": thumbnail})
	if err != nil {
		return err
	}
	return page.Execute(w, c)
}

// number groups digits in threes.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func duration(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.0f ms", seconds*1000)
	}
	return fmt.Sprintf("%.1f s", seconds)
}
