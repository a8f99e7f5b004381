// Package botwall tells a bot challenge, CAPTCHA or block page from the
// page that was asked for. A false positive costs a good capture, so neither a
// vendor's script nor a single phrase is ever enough.
package botwall

import (
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/classify/notice"
	"github.com/copal-archive/copal/internal/classify/outline"
	"github.com/copal-archive/copal/internal/net/http1"
)

// Block pages are short. These limits are in letters, as notice.Length counts them.
const (
	MaxText   = 3000 // of any wall
	usualText = 1500 // for a rule that gives no limit
	maxTitle  = 200
)

// A Page is a response with what a reader sees of it.
type Page struct {
	Address     string // its own URL
	Status      int
	Header      http1.Header
	Title, Text string   // what a reader sees
	URLs        []string // scripts, frames and images that it names or loaded

	Outline *outline.Outline // nil if it has not been read
	Message string           // its own text, without that of its frames and labels; set with Outline
	NoIndex bool
	Loads   int // how often the browser has loaded it
}

// Detect says why p is a challenge or a block page, as in "it is a Cloudflare challenge", or returns "".
func Detect(p Page) (reason string) {
	if reason := Declared(p.Header); reason != "" {
		return reason
	}
	length := notice.Length(p.Text, MaxText)
	if length > MaxText {
		return ""
	}
	folded := p
	folded.Text, folded.Title = notice.Fold(p.Text), ""
	if notice.IsWithin(p.Title, maxTitle) {
		folded.Title = strings.TrimRight(notice.Fold(p.Title), ".…!? ")
	}
	rules := loadRules().Rules
	for i := range rules {
		if rules[i].matches(&folded, length) {
			return rules[i].Reason
		}
	}
	return p.unnamedWall()
}

// Declared returns the reason if a response's header says that it is a challenge, or "".
func Declared(header http1.Header) (reason string) {
	for _, h := range loadRules().Headers {
		if value := header.Get(h.Name); value != "" && slices.Contains(h.Values, strings.ToLower(value)) {
			return h.Reason
		}
	}
	return ""
}
