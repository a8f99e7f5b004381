package extract

import (
	"bytes"
	"hash/fnv"
	"strings"
	"unicode"
)

const maxHooks = 500

// A Shape is what decides how a page's scripts behave, as far as its markup shows. Pages of one template share it.
type Shape struct {
	Scripts uint64          // a hash of the set of its scripts, without the data in them
	Hooks   map[string]bool // what scripts look for: data attributes, controls, and empty places to fill

	seen  map[uint64]bool
	empty string // the hook of the latest start tag, should nothing follow in that element
}

var hookElements = setOf("button select details form input canvas video audio dialog template iframe frame object embed")

func (s *Shape) startTag(t *tag, refs resolver) {
	for _, a := range t.attributes {
		if strings.HasPrefix(a.Name, "on") || strings.ContainsAny(a.Name, "-:@") && a.Name != "aria-label" {
			s.hook("[" + a.Name + "]")
		}
	}
	s.empty = ""
	switch source := t.get("src"); {
	case t.name == "script" && source != "":
		if u, err := refs.base.Resolve(source); err == nil {
			s.script(fingerprint(u.Host + u.Path()))
		}
	case t.name == "iframe" || t.name == "frame":
		host, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(source, "https:"), "//"), "/")
		s.hook(t.name + " " + host)
	case hookElements[t.name] || strings.Contains(t.name, "-") || t.has("role"),
		t.name == "a" && strings.HasPrefix(t.get("href"), "#") && t.has("class"):
		s.hook(nameOf(t))
	case t.name != "a" && t.name != "script" && (t.has("id") || t.has("class")):
		s.empty = nameOf(t)
	}
}

func nameOf(t *tag) string { return t.name + "#" + t.get("id") + "." + t.get("class") }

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

// inlineScript hashes the set of a script's words outside its strings, so that the data in it does not count.
func (s *Shape) inlineScript(source []byte) {
	var sum uint64
	words, start, quote := map[string]bool{}, -1, byte(0)
	for i := 0; i <= len(source); i++ {
		c := byte(' ')
		if i < len(source) {
			c = source[i]
		}
		isLetter := quote == 0 && (c|0x20 >= 'a' && c|0x20 <= 'z')
		switch {
		case isLetter && start < 0:
			start = i
		case !isLetter && start >= 0:
			if word := source[start:i]; !words[string(word)] && !literals[string(word)] {
				words[string(word)] = true
				sum += fingerprint(string(word))
			}
			start = -1
		}
		switch {
		case quote != 0 && c == '\\':
			i++
		case c == quote, c == '\n' && quote != '`':
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' || c == '`'):
			quote = c
		}
	}
	s.script(sum)
}

var literals = setOf("true false null")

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
