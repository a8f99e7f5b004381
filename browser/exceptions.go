package browser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto"
)

const maxScriptErrors = 50

// ScriptErrors returns the first line of each different exception that the page has left uncaught.
func (t *Tab) ScriptErrors() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.errors)
}

// recordException needs t.mu.
func (t *Tab) recordException(event *cdproto.Message) {
	thrown := decode[struct {
		Details struct {
			Text      string `json:"text"`
			Exception struct {
				Description string `json:"description"`
			} `json:"exception"`
		} `json:"exceptionDetails"`
	}](event).Details
	line, _, _ := strings.Cut(cmp.Or(thrown.Exception.Description, thrown.Text), "\n")
	line = fmt.Sprintf("%.200s", line)
	if len(t.errors) < maxScriptErrors && !slices.Contains(t.errors, line) {
		t.errors = append(t.errors, line)
	}
}
