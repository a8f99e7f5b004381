package variants

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	// MaxTemplates bounds those of one host. URLs with others are not cut.
	MaxTemplates = 1000
	maxValues    = 40   // of one parameter, that have templates of their own
	maxSeenOnce  = 2000 // additions that wait for a second page to make them
)

var subjectSeed = maphash.MakeSeed()

// A Template is a family of URLs, with what its samples have shown.
type Template struct {
	Name       string // without the host
	IsView     bool   // pages add it to their own URLs
	OfArticles bool   // two ordinary pages have done so
	// NamesPages is set once its parameter alone has named an ordinary page. Then it is no reason to cut anything.
	NamesPages bool
	Samples    int
	Restated   int // the latest samples, in a row
	Marked     int // those of them that the site itself marks as variants
	Bonus      int // further samples that it gets for the content that it has had

	running int // samples that are under way
	cut     int // URLs in this run, since its last page with content
}

// isOpen reports whether t is of a parameter with any value, which may well be the id of an article.
func (t *Template) isOpen() bool {
	return strings.HasSuffix(t.Name, "=*") || strings.HasSuffix(t.Name, "?*")
}

func (t *Template) isOfPath() bool { return !strings.Contains(t.Name, "?") }

// A Host holds the templates of one host. It is for one goroutine at a time.
type Host struct {
	templates map[string]*Template
	values    map[string]int    // how many fixed templates each parameter has
	seenOnce  map[string]uint64 // a hash of the subject, by the name of a template that one page has added
	changed   map[*Template]bool
	hasPaths  bool
}

// NewHost returns a host with the templates that were stored.
func NewHost(stored []Template) *Host {
	h := &Host{templates: map[string]*Template{}, values: map[string]int{}, seenOnce: map[string]uint64{}, changed: map[*Template]bool{}}
	for _, t := range stored {
		h.insert(&t)
	}
	return h
}

// Size is how many entries h keeps in memory.
func (h *Host) Size() int { return len(h.templates) + len(h.seenOnce) }

// TakeChanged returns the templates that have changed since the last call, to be stored.
func (h *Host) TakeChanged() (changed []Template) {
	for t := range h.changed {
		changed = append(changed, *t)
	}
	clear(h.changed)
	return changed
}

func (h *Host) insert(t *Template) {
	h.templates[t.Name] = t
	h.hasPaths = h.hasPaths || t.isOfPath() && t.IsView
	if key, _, ok := strings.Cut(t.Name, "="); ok && !t.isOpen() {
		h.values[key]++
	}
}

func (h *Host) addView(name string) {
	t := h.templateOrNew(name)
	if !t.IsView && h.keep(t) {
		t.IsView = true
		h.hasPaths = h.hasPaths || t.isOfPath()
		h.changed[t] = true
	}
}

// keep adds t if it is new and there is room, and reports whether h has it.
func (h *Host) keep(t *Template) bool {
	if h.templates[t.Name] == nil && len(h.templates) < MaxTemplates {
		h.insert(t)
	}
	return h.templates[t.Name] == t
}

// learn takes note of what a page adds to its own URL. A word has a template once two pages have added it.
func (h *Host) learn(d derivation, byArticle bool) {
	for _, name := range d.open {
		h.addView(name)
	}
	for _, name := range d.fixed {
		key, _, _ := strings.Cut(name, "=")
		if h.templates[name] == nil && h.values[key] < maxValues && h.isSecond(name, d.subject) {
			h.addView(name)
		}
	}
	if !byArticle {
		return
	}
	for _, name := range slices.Concat(d.open, d.fixed) {
		if t := h.templates[name]; t != nil && !t.OfArticles && h.isSecond(" "+name, d.subject) {
			t.OfArticles = true
			h.changed[t] = true
		}
	}
}

// isSecond reports whether what key stands for has been seen with another subject.
func (h *Host) isSecond(key, subject string) bool {
	sum := maphash.String(subjectSeed, subject)
	first, seen := h.seenOnce[key]
	if seen && first != sum {
		delete(h.seenOnce, key)
		return true
	}
	if !seen && len(h.seenOnce) == maxSeenOnce {
		clear(h.seenOnce)
	}
	h.seenOnce[key] = sum
	return false
}

// templatesOf returns the narrowest for each of a's parameters, and those of its path if the links to it allow.
// A parameter that has no template yet gets one that is not kept.
func (h *Host) templatesOf(a address, link Link) (templates []*Template) {
	for _, p := range a.parameters {
		templates = append(templates, h.parameterTemplate(a, p))
	}
	if !h.hasPaths || link.Level < Derived {
		return templates
	}
	if t := h.templates[a.suffixTemplate()]; t != nil {
		return append(templates, t)
	}
	for _, prefix := range prefixes(a.path) {
		if t := h.templates[withoutNumbers(prefix)+"*"]; t != nil {
			return append(templates, t)
		}
	}
	return templates
}

func (h *Host) parameterTemplate(a address, p parameter) *Template {
	stem := a.template(p.name, "")
	if p.name == "" {
		return h.templateOrNew(stem)
	}
	if t := h.templates[stem+p.value]; t != nil {
		return t
	}
	for _, prefix := range prefixes(p.value) {
		if t := h.templates[stem+prefix+"*"]; t != nil {
			return t
		}
	}
	return h.templateOrNew(stem + "*")
}

func (h *Host) templateOrNew(name string) *Template {
	if t := h.templates[name]; t != nil {
		return t
	}
	return &Template{Name: name}
}

// NameOf returns a template under which to report u, whatever its samples have shown.
func (h *Host) NameOf(u *weburl.URL) string {
	a := addressOf(u)
	name := a.section()
	for _, t := range h.templatesOf(a, Link{Level: Derived}) {
		if t.IsView {
			return t.Name
		}
		name = t.Name
	}
	return name
}
