package sideeffect

import (
	"slices"

	"github.com/copal-archive/copal/internal/format/extract"
)

// readLabels finds the parameters that choose among pages: each value has a label of its own.
// Those that act on an object have one label for all, such as "Remove".
func (e *Evidence) readLabels(anchors []extract.Anchor) {
	labelled := map[string]map[string]string{} // labels by URL, by the fact that they would show
	choices := offeredPreferences(anchors)
	for _, a := range anchors {
		if len(labelWords(a.Label)) == 0 || e.judge(a.URL).Verdict != Unclear {
			continue
		}
		for _, p := range formParameters(a.URL.Query()) {
			if p.isAction() || e.selects(p) || len(choices[p.name]) > 1 && !e.own[p.value] {
				continue
			}
			fact := selectsFactOf(p)
			if labelled[fact] == nil {
				labelled[fact] = map[string]string{}
			}
			labelled[fact][a.URL.String()] = a.Label
		}
	}
	for fact, labels := range labelled {
		if areTitles(labels) {
			e.learn(fact)
		}
	}
}

// offeredPreferences returns the values that links give to each preference. Where there are several, they switch it.
func offeredPreferences(anchors []extract.Anchor) map[string]map[string]bool {
	choices := map[string]map[string]bool{}
	for _, a := range anchors {
		for _, p := range formParameters(a.URL.Query()) {
			if !p.isPreference() {
				continue
			}
			if choices[p.name] == nil {
				choices[p.name] = map[string]bool{}
			}
			choices[p.name][p.value] = true
		}
	}
	return choices
}

// areTitles reports whether there are several labels, and no word is in most of them.
func areTitles(labels map[string]string) bool {
	counts := map[string]int{}
	for _, label := range labels {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(labelWords(label)))) {
			counts[word]++
			if counts[word] > 1 && counts[word]*2 >= len(labels) {
				return false
			}
		}
	}
	return len(labels) > 1
}
