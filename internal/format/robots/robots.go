// Package robots reads robots.txt files as RFC 9309 specifies, with the
// Crawl-delay and Sitemap records that sites add to them.
package robots

import (
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxSize  = 512 << 10
	maxDelay = 365 * 24 * time.Hour // keeps sums of delays from overflowing
)

// A File is what a robots.txt asks of one crawler.
type File struct {
	Delay    time.Duration // the Crawl-delay of our group
	Sitemaps []string      // as written

	rules []rule // in order of precedence
}

// A group gathers all the records addressed to one agent, wherever they stand.
type group struct {
	named bool // somewhere in the file
	open  bool // by the latest run of User-agent lines
	delay time.Duration
	rules []rule
}

// Catch-all sites respond to /robots.txt with a page, which may quote rules.
var htmlPage = regexp.MustCompile(`(?is)^\s*(<\?.*?>\s*|<!--.*?-->\s*)*<(!doctype|html|head|body)\b`)

// Parse reads the first 512 KiB of r for the crawler whose product token is
// agent. It skips lines that it does not understand.
func Parse(r io.Reader, agent string) *File {
	f := new(File)
	text := completeLines(r)
	if htmlPage.MatchString(text[:min(len(text), 1024)]) {
		return f
	}
	var ours, anyone group
	inRules := false
	for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\r' || c == '\n' }) {
		switch key, value := record(line); key {
		case "user-agent":
			// Only a rule ends a run of agents: other records must not (section 2.2.4).
			if inRules {
				ours.open, anyone.open, inRules = false, false, false
			}
			if token := productToken(value); token == "*" {
				anyone.named, anyone.open = true, true
			} else if token != "" && strings.EqualFold(token, agent) {
				ours.named, ours.open = true, true
			}
		case "allow", "disallow":
			inRules = true
			ours.add(key, value)
			anyone.add(key, value)
		case "crawl-delay":
			ours.setDelay(value)
			anyone.setDelay(value)
		case "sitemap":
			if value != "" {
				f.Sitemaps = append(f.Sitemaps, strings.Clone(value))
			}
		}
	}
	if !ours.named {
		ours = anyone
	}
	f.Delay, f.rules = ours.delay, ours.rules
	slices.SortStableFunc(f.rules, byPrecedence)
	return f
}

func (g *group) add(key, pattern string) {
	if g.open && pattern != "" {
		// A copy, or each host's File would keep its whole text alive.
		g.rules = append(g.rules, newRule(key == "allow", strings.Clone(pattern)))
	}
}

// setDelay keeps the first delay: a later one in the same run is for later agents.
func (g *group) setDelay(value string) {
	seconds, err := strconv.ParseFloat(value, 64)
	if g.open && g.delay == 0 && err == nil && seconds > 0 {
		g.delay = time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
	}
}

// completeLines drops a line that was cut short, since half a rule is a wider one.
func completeLines(r io.Reader) string {
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	text := string(data)
	if err != nil || len(text) > maxSize {
		text = text[:strings.LastIndexAny(text, "\r\n")+1]
	}
	return strings.TrimPrefix(text, "\ufeff")
}

func record(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, ok := strings.Cut(line, ":")
	if !ok {
		return "", ""
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.Trim(value, " \t")
}

// productToken cuts off a version or a remark, as in "Copal/1.0 (archive)".
func productToken(value string) string {
	if i := strings.IndexAny(value, "/ \t(;,"); i >= 0 {
		value = value[:i]
	}
	if value == "*" {
		return value
	}
	return strings.TrimSuffix(value, "*")
}
