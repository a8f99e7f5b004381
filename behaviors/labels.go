package behaviors

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed labels.txt
var labelFile string

// labelPatterns returns each list of labels.txt by name, as the alternatives of one regular expression.
var labelPatterns = sync.OnceValue(func() map[string]string { return parseLabels(labelFile) })

func parseLabels(text string) map[string]string {
	patterns := map[string]string{}
	var section string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case sectionHeader.MatchString(line):
			section = strings.Trim(line, "[]")
		case patterns[section] == "":
			patterns[section] = line
		default:
			patterns[section] += "|" + line
		}
	}
	return patterns
}

// sectionHeader allows letters only, since a phrase may be a character class such as [<>].
var sectionHeader = regexp.MustCompile(`^\[[A-Za-z]+\]$`)
