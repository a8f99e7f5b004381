// Package botwall tells a bot challenge, CAPTCHA wall or block page from the
// page that was asked for. A false alarm costs a good capture, so neither a
// vendor's script nor a passing phrase is ever enough.
package botwall

import (
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
)

// Walls say little. These are lengths in bytes, with white space collapsed.
const (
	maxText   = 1500
	briefText = 400
	blankText = 100
	maxTitle  = 200
)

// A Page is a response as a reader met it.
type Page struct {
	Status      int
	Header      http1.Header
	Title, Text string   // what a reader sees
	URLs        []string // scripts, frames and images that it names or loaded
}

// Detect says why p is a wall, as in "it is a Cloudflare challenge", or returns "".
func Detect(p Page) (reason string) {
	for _, d := range declarations {
		if value := p.Header.Get(d.field); value != "" && slices.Contains(d.values, strings.ToLower(value)) {
			return d.reason
		}
	}
	var short bool
	if p.Text, short = fold(p.Text, maxText); !short {
		return ""
	}
	p.Title, _ = fold(p.Title, maxTitle)
	p.Title = strings.TrimRight(p.Title, ".…!? ")
	for i := range signs {
		if signs[i].fits(&p) {
			return signs[i].reason
		}
	}
	return ""
}

// A sign fits a page that meets all the conditions it sets. A list is met by
// any one of its members.
type sign struct {
	reason  string
	refused bool     // the status turns the client away
	alone   bool     // it names one URL and no other
	within  int      // the text is no longer than this
	field   string   // the header has this field
	title   []string // the whole title, less its closing punctuation
	url     []string // part of a URL
	text    []string // part of the text
	also    []string // another part of the text
	unless  []string // in neither the text nor the title
}

func (s *sign) fits(p *Page) bool {
	switch {
	case s.refused && !refused(p.Status),
		s.alone && len(p.URLs) != 1,
		s.within > 0 && len(p.Text) > s.within,
		s.title != nil && !slices.Contains(s.title, p.Title),
		s.field != "" && p.Header.Get(s.field) == "",
		s.text != nil && !holds(p.Text, s.text),
		s.also != nil && !holds(p.Text, s.also),
		s.url != nil && !slices.ContainsFunc(p.URLs, func(u string) bool { return holds(u, s.url) }):
		return false
	}
	return !holds(p.Text, s.unless) && !holds(p.Title, s.unless)
}

func refused(status int) bool {
	switch status {
	case http.StatusAccepted, http.StatusUnauthorized, http.StatusForbidden, http.StatusMethodNotAllowed,
		http.StatusNotAcceptable, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return true
	}
	return false
}

func holds(s string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(s, phrase) })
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
