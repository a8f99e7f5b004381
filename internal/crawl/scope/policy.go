package scope

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// beyond is the kind of the pages that extra hops reach. Its root is the number of hops taken.
const beyond Kind = "beyond"

// Overrides are a seed's settings, where they differ from the crawl's. Their patterns add to the crawl's.
type Overrides struct {
	Depth     *int             `json:"depth,omitempty"` // within the crawl's
	ExtraHops *int             `json:"extra_hops,omitempty"`
	Include   []*regexp.Regexp `json:"include,omitempty"`
	Exclude   []*regexp.Regexp `json:"exclude,omitempty"`
}

// A Seed is where a crawl starts.
type Seed struct {
	URL       *weburl.URL
	Kind      Kind // "" for the crawl's
	Overrides *Overrides
}

// Scope returns what the seed opens. Its own settings are a second line, so that they stay with its links.
func (s Seed) Scope(otherwise Kind) Scope {
	scope := Of(cmp.Or(s.Kind, otherwise), s.URL)
	if s.Overrides != nil {
		settings, _ := json.Marshal(s.Overrides) // numbers and patterns always can be
		scope += "\n" + Scope(settings)
	}
	return scope
}

// A Policy decides which links a crawl follows. It is for one goroutine at a time.
type Policy struct {
	Include   []*regexp.Regexp // URLs that are in scope besides
	Exclude   []*regexp.Regexp
	ExtraHops int // links to follow out of scope

	parsed map[string]*Overrides
}

// Step returns the scope in which a link, found in s, is followed to the given depth.
func (p *Policy) Step(s Scope, link *weburl.URL, depth int) (next Scope, ok bool) {
	if p.excludesIn(s, link) {
		return "", false
	}
	return p.stepUnlessExcluded(s, link, depth)
}

// OnlyExcludes reports whether Step would follow a link but for an exclusion.
func (p *Policy) OnlyExcludes(s Scope, link *weburl.URL, depth int) bool {
	if !p.excludesIn(s, link) {
		return false
	}
	_, ok := p.stepUnlessExcluded(s, link, depth)
	return ok
}

func (p *Policy) excludesIn(s Scope, link *weburl.URL) bool {
	return p.Excludes(link) || Matches(p.overrides(s).Exclude, link)
}

func (p *Policy) stepUnlessExcluded(s Scope, link *weburl.URL, depth int) (next Scope, ok bool) {
	overrides := p.overrides(s)
	if overrides.Depth != nil && depth > *overrides.Depth {
		return "", false
	}
	kind, root := s.split()
	if kind != beyond && (s.Admits(link) || Matches(p.Include, link) || Matches(overrides.Include, link)) {
		return s, true
	}
	hops := 1
	if taken, err := strconv.Atoi(root); kind == beyond && err == nil {
		hops += taken
	}
	if hops > *cmp.Or(overrides.ExtraHops, &p.ExtraHops) {
		return "", false
	}
	return join(beyond, strconv.Itoa(hops)) + s.overridesLine(), true
}

// Excludes reports whether u is left out of every scope.
func (p *Policy) Excludes(u *weburl.URL) bool { return Matches(p.Exclude, u) }

func (p *Policy) String() string { return fmt.Sprintf("%q %q %d", p.Include, p.Exclude, p.ExtraHops) }

var noOverrides Overrides

func (p *Policy) overrides(s Scope) *Overrides {
	settings := string(s.overridesLine())
	if settings == "" {
		return &noOverrides
	}
	if p.parsed[settings] == nil {
		if p.parsed == nil {
			p.parsed = map[string]*Overrides{}
		}
		p.parsed[settings] = new(Overrides)
		_ = json.Unmarshal([]byte(settings), p.parsed[settings]) // Seed.Scope wrote it
	}
	return p.parsed[settings]
}

// overridesLine returns the second line of s, with its line break.
func (s Scope) overridesLine() Scope {
	if at := strings.IndexByte(string(s), '\n'); at >= 0 {
		return s[at:]
	}
	return ""
}

// IsMultiPage reports whether s reaches further than single pages, so that a sitemap can add to it.
func (s Scope) IsMultiPage() bool {
	kind, _ := s.split()
	return kind != Page && kind != beyond
}

// Matches reports whether any of the patterns is found in u.
func Matches(patterns []*regexp.Regexp, u *weburl.URL) bool {
	return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(u.String()) })
}
