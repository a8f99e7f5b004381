// Package botwall tells a bot challenge, CAPTCHA or block page from the
// page that was asked for. A false positive costs a good capture, so neither a
// vendor's script nor a single phrase is ever enough.
package botwall

import (
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
)

// Block pages are short. These limits are lengths in bytes, with white space collapsed.
const (
	maxText  = 1500
	maxTitle = 200
)

// A Page is a response with what a reader sees of it.
type Page struct {
	Status      int
	Header      http1.Header
	Title, Text string   // what a reader sees
	URLs        []string // scripts, frames and images that it names or loaded
}

// Detect says why p is a challenge or a block page, as in "it is a Cloudflare challenge", or returns "".
func Detect(p Page) (reason string) {
	known := loadRules()
	for _, h := range known.Headers {
		if value := p.Header.Get(h.Name); value != "" && slices.Contains(h.Values, strings.ToLower(value)) {
			return h.Reason
		}
	}
	var short bool
	if p.Text, short = fold(p.Text, maxText); !short {
		return ""
	}
	p.Title, _ = fold(p.Title, maxTitle)
	p.Title = strings.TrimRight(p.Title, ".…!? ")
	for i := range known.Rules {
		if known.Rules[i].matches(&p) {
			return known.Rules[i].Reason
		}
	}
	return ""
}

// fold lowers ASCII letters and collapses white space. It gives up at limit,
// so a long page costs no more than a short one.
func fold(s string, limit int) (folded string, ok bool) {
	var out [maxText]byte
	n, gap := 0, false
	for i := range len(s) {
		c := s[i]
		if c <= ' ' {
			gap = n > 0
			continue
		}
		if n+2 > limit {
			return "", false
		}
		if gap {
			out[n], gap = ' ', false
			n++
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		out[n] = c
		n++
	}
	return strings.ReplaceAll(string(out[:n]), "’", "'"), true
}
