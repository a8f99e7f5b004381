package viewercheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxFaults     = 20
	comparedWords = 200 // from the top, since QA's replay has scrolled for more
	fewestWords   = 3
)

// Expected is what the page's capture and QA's own replay have shown.
type Expected struct {
	Page         *archive.Page
	Unanswered   []string // URLs
	Text         string
	ScriptErrors []string
}

// Faults returns a sentence for each thing that fails only in the viewer.
func (s *Shown) Faults(e Expected) (faults []string) {
	if s.Trouble != "" {
		return []string{"it does not open: " + s.Trouble}
	}
	if !s.Loaded {
		faults = append(faults, "it does not finish loading")
	}
	if share := shareShown(e.Text, s.Text); share < 0.5 {
		faults = append(faults, fmt.Sprintf("it shows only %.0f%% of its first words", 100*share))
	}
	for _, part := range s.Parts {
		if part.Missing && e.needs(part.URL) {
			faults = append(faults, fmt.Sprintf("it does not get %.300s", part.URL))
		}
	}
	for _, thrown := range s.ScriptErrors {
		if len(faults) > 0 && !slices.Contains(e.ScriptErrors, thrown) { // by itself, one is no sign that a reader misses anything
			faults = append(faults, fmt.Sprintf("a script throws %.200s", thrown))
		}
	}
	return faults[:min(len(faults), maxFaults)]
}

// needs reports whether url is from a host that has given the page something, and is like nothing that was missing before.
func (e Expected) needs(url string) bool {
	u, err := weburl.Parse(url)
	if err != nil || u.Path() == "/favicon.ico" {
		return false
	}
	hasItsPath := func(other string) bool {
		path, _, _ := strings.Cut(other, "?")
		return path == u.Origin()+u.Path()
	}
	if slices.ContainsFunc(e.Unanswered, hasItsPath) ||
		slices.ContainsFunc(e.Page.Problems, func(p archive.Problem) bool { return hasItsPath(p.URL) }) {
		return false
	}
	for held := range e.Page.Resources {
		if strings.HasPrefix(held, u.Origin()+"/") {
			return true
		}
	}
	return strings.HasPrefix(e.Page.URL, u.Origin()+"/")
}

func shareShown(expected, shown string) float64 {
	words := strings.Fields(expected)
	if words = words[:min(len(words), comparedWords)]; len(words) < fewestWords {
		return 1
	}
	total := len(words)
	absent := slices.DeleteFunc(words, func(word string) bool { return strings.Contains(shown, word) })
	return 1 - float64(len(absent))/float64(total)
}
