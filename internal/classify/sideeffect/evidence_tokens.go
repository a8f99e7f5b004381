package sideeffect

import (
	"slices"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// readRecurrence finds the tokens that have no telling name: one odd value, on links to different things.
func (e *Evidence) readRecurrence(anchors []extract.Anchor) {
	const enough = 3
	carriers := map[parameter]map[string]*weburl.URL{}
	for _, a := range anchors {
		for _, p := range formParameters(a.URL.Query()) {
			if !mayBeToken(p.value) || namesContent(p) || e.namesObject(p.value) || staticFiles[a.URL.Ext()] {
				continue
			}
			if p.isSelector() && number.MatchString(p.value) { // a topic's number recurs too
				continue
			}
			if carriers[p] == nil {
				carriers[p] = map[string]*weburl.URL{}
			}
			carriers[p][a.URL.String()] = a.URL
		}
	}
	for p, urls := range carriers {
		if len(urls) < enough && !e.hidden[p.value] {
			continue
		}
		for _, u := range urls {
			e.learn(tokenFact + u.Path() + " " + p.name)
		}
	}
}

// SessionTokens returns facts on the parameters whose value a page gives to one session and not to another.
func SessionTokens(member, memberAgain, stranger []extract.Anchor) (facts []string) {
	type place struct{ label, path, name string }
	valuesOf := func(anchors []extract.Anchor) map[place]string {
		values := map[place]string{}
		for _, a := range anchors {
			for _, p := range formParameters(a.URL.Query()) {
				values[place{a.Label, a.URL.Path(), p.name}] = p.value
			}
		}
		return values
	}
	again, theirs := valuesOf(memberAgain), valuesOf(stranger)
	for at, value := range valuesOf(member) {
		other := theirs[at]
		if again[at] == value && other != value && len(other) == len(value) && mayBeToken(value) && !namesContent(parameter{name: at.name}) {
			facts = append(facts, tokenFact+at.path+" "+at.name)
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}
