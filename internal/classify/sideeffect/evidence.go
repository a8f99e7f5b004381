package sideeffect

import (
	"slices"
	"sync"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// The kinds of fact. A fact is one of these, a space, and what it is about. None holds a secret.
const (
	selectsFact = "selects " // a parameter's name, or a preference's name=value
	tokenFact   = "token "   // a path, a space and a parameter's name
	changesFact = "changes " // a Pattern
)

// Evidence is what one page, and the pages before it, have shown of a site's links. It is safe for concurrent use.
type Evidence struct {
	mu      sync.Mutex
	own     map[string]bool // the values in the page's own URL
	ids     map[string]bool // the starts of the ids that the page shows in labels and paths, as it would no token
	secrets map[string]bool // the values of cookies and of hidden fields
	hidden  map[string]bool // the values of hidden fields that may be tokens, or ids
	marked  map[string]Judgement
	plain   map[string]bool // the URLs of links with no telling markup
	facts   map[string]bool
	learned []string
}

// NewEvidence begins a page, with the values of its reader's cookies and the facts that other pages have shown.
func NewEvidence(page *weburl.URL, cookieValues, facts []string) *Evidence {
	e := &Evidence{
		own: map[string]bool{}, ids: map[string]bool{}, secrets: map[string]bool{}, hidden: map[string]bool{},
		marked: map[string]Judgement{}, plain: map[string]bool{}, facts: map[string]bool{},
	}
	for _, p := range formParameters(page.Query()) {
		e.own[p.value] = true
	}
	for _, segment := range segmentsOf(page.Path()) {
		e.own[segment] = true
	}
	for _, value := range cookieValues {
		e.secrets[value] = looksRandom(value)
	}
	e.Add(facts)
	return e
}

// Add takes in facts that were found by other means.
func (e *Evidence) Add(facts []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, fact := range facts {
		e.facts[fact] = true
	}
}

// Learned returns the facts that this page has added.
func (e *Evidence) Learned() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.learned)
}

func (e *Evidence) learn(fact string) {
	if !e.facts[fact] {
		e.facts[fact] = true
		e.learned = append(e.learned, fact)
	}
}

// Read takes in a document of the page.
func (e *Evidence) Read(controls *extract.Controls) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, field := range controls.Hidden {
		if hasTokenName(field.Name) && mayBeToken(field.Value) {
			e.secrets[field.Value] = true
		} else if mayBeToken(field.Value) {
			e.hidden[field.Value] = true
		}
	}
	for _, form := range controls.GetForms {
		e.readFilter(form)
	}
	e.readIDs(controls.Anchors)
	e.readMarkup(controls.Anchors)
	e.readRecurrence(controls.Anchors)
	e.readLabels(controls.Anchors)
}

// readFilter learns the parameters of a form that searches or filters. One with a token or an action does something else.
func (e *Evidence) readFilter(form extract.GetForm) {
	for _, field := range form.Hidden {
		if hasTokenName(field.Name) || (parameter{name: field.Name, value: field.Value}).isUnknownAction() {
			return
		}
	}
	for _, name := range form.Choices {
		if p := (parameter{name: name}); !p.isPreference() && !p.isSelector() && !words(name).is(actionNames) {
			e.learn(selectsFact + name)
		}
	}
}

func (e *Evidence) readIDs(anchors []extract.Anchor) {
	for _, a := range anchors {
		segments := segmentsOf(a.URL.Path())
		for _, text := range append(labelWords(a.Label), segments[max(0, len(segments)-1):]...) {
			if looksRandom(text) {
				e.ids[text[:shortestToken]] = true
			}
		}
	}
}

// namesObject reports whether a value is known to be that of a page, a commit or the like.
func (e *Evidence) namesObject(value string) bool {
	return e.own[value] || len(value) >= shortestToken && e.ids[value[:shortestToken]]
}
