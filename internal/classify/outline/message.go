package outline

import (
	"slices"
	"strings"
)

// maxLabels bounds the work on a page with a great many hidden links.
const maxLabels = 300

// Message returns the lines of the page's text without its labels: what the page itself has to say.
func (o *Outline) Message(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = collapse(line)
	}
	for _, label := range o.Labels[:min(len(o.Labels), maxLabels)] {
		label = collapse(label)
		at := slices.Index(lines, label)
		if at < 0 {
			at = slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, label) })
		}
		if at >= 0 {
			lines[at] = collapse(strings.Replace(lines[at], label, "", 1))
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func collapse(s string) string { return strings.Join(strings.Fields(s), " ") }
