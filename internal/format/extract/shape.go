package extract

import (
	"bytes"
	"hash/fnv"
	"strings"
	"unicode"
)

const (
	maxHooks      = 500
	maxShapeNames = 500    // of attributes, and of keys in inline scripts
	maxShapeItems = 20_000 // values of one of those
	maxShapeValue = 300    // bytes
)

// A Shape is what decides how a page's scripts behave, as far as its markup shows.
type Shape struct {
	Scripts uint64          // a hash of the set of its scripts, without the data in them
	Hooks   map[string]bool // what is there for scripts, whichever they are: data attributes, controls, and empty boxes to fill

	// Attributes holds the values of each attribute, for a Selector. Each class is a value, and the elements' names are under "".
	Attributes Values
	// Settings holds the strings in inline scripts, by the name that stands before them.
	Settings Values

	seen  map[uint64]bool
	empty string // the hook of the latest start tag, should nothing follow in that element
}

// Values holds a set of values for each name.
type Values map[string]map[string]bool

func (v Values) add(name string, value []byte) {
	set := v[name]
	if set == nil && len(v) < maxShapeNames {
		set = map[string]bool{}
		v[name] = set
	}
	if len(value) > maxShapeValue {
		value = nil
	}
	if set != nil && len(set) < maxShapeItems && !set[string(value)] {
		set[string(value)] = true
	}
}

func newShape() *Shape {
	return &Shape{Hooks: map[string]bool{}, Attributes: Values{}, Settings: Values{}, seen: map[uint64]bool{}}
}

var (
	controlElements = setOf("button select details canvas video audio dialog template object embed")
	boxElements     = setOf("div section article aside main nav figure ul ol table tbody")
	controlStates   = setOf("aria-expanded aria-controls aria-haspopup aria-pressed aria-busy")
)

func (s *Shape) startTag(t *tag, refs resolver) {
	s.Attributes.add("", []byte(t.name))
	for _, a := range t.attributes {
		s.attribute(a.Name, a.Value)
	}
	s.empty = ""
	switch {
	case t.name == "script":
		if u, err := refs.base.Resolve(t.get("src")); err == nil && t.has("src") {
			s.script(fingerprint(u.Host + u.Path()))
		}
	case t.name == "iframe" || t.name == "frame":
		host, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(t.get("src"), "https:"), "//"), "/")
		s.hook(t.name + " " + host)
	case controlElements[t.name] || strings.Contains(t.name, "-") || t.name == "a" && leadsNowhere(t.get("href")):
		s.hook(nameOf(t))
	case boxElements[t.name] && (t.has("id") || t.has("class")):
		s.empty = nameOf(t)
	}
}

func (s *Shape) attribute(name string, value []byte) {
	if name == "class" {
		for class := range bytes.FieldsSeq(value) {
			s.Attributes.add(name, class)
		}
		return
	}
	s.Attributes.add(name, value)
	isForScripts := strings.HasPrefix(name, "on") || strings.ContainsAny(name, "-:@") && !strings.HasPrefix(name, "aria-")
	if isForScripts || controlStates[name] {
		s.hook("[" + name + "]")
	}
}

// leadsNowhere reports whether a link can only be there for a script.
func leadsNowhere(href string) bool { return href == "#" || strings.HasPrefix(href, "javascript:") }

// nameOf prefers classes, which belong to a site's template, to an id, which may be the page's own.
func nameOf(t *tag) string {
	switch classes := strings.Fields(t.get("class")); {
	case len(classes) > 0:
		return t.name + "." + strings.Join(classes, ".")
	case t.has("id"):
		return t.name + "#" + t.get("id")
	}
	return t.name
}

func (s *Shape) endTag() {
	if s.empty != "" {
		s.hook(s.empty)
	}
	s.empty = ""
}

func (s *Shape) text(text []byte) {
	if s.empty != "" && len(bytes.TrimSpace(text)) > len("Loading, please wait...") {
		s.empty = ""
	}
}

func (s *Shape) script(id uint64) {
	if !s.seen[id] {
		s.seen[id] = true
		s.Scripts += id
	}
}

func (s *Shape) hook(name string) {
	if len(s.Hooks) < maxHooks {
		s.Hooks[strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return -1
			}
			return r
		}, name[:min(len(name), 120)])] = true
	}
}

func fingerprint(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return hash.Sum64()
}
