package sideeffect

import (
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// Preferences returns r's parameters that a site may store for its reader, each as name=value.
// A request that asks for a page of content in that language is not only a choice.
func Preferences(r Request) (pairs []string, isOnlyChoice bool) {
	isOnlyChoice = true
	for _, p := range parameters(r) {
		if p.isPreference() && p.value != "" {
			pairs = append(pairs, p.name+"="+p.value)
		} else if p.isPaging() || isIDName(p.name) {
			isOnlyChoice = false
		}
	}
	return pairs, isOnlyChoice
}

// IsPreferenceName reports whether a cookie or a stored item is named as a language, a theme or a page size is.
func IsPreferenceName(name string) bool { return parameter{name: name}.isPreference() }

// IsChosenBy reports whether a cookie only repeats a value from u, as lang=ko does after /?lang=ko or /language/ko.
func IsChosenBy(value string, u *weburl.URL) bool {
	switch strings.ToLower(value) {
	case "", "0", "1", "true", "yes", "ok": // these answer a question
		return false
	}
	if looksRandom(value) {
		return false
	}
	for _, p := range formParameters(u.Query()) {
		if strings.EqualFold(p.value, value) {
			return true
		}
	}
	segments := segmentsOf(u.Path())
	return len(segments) > 0 && strings.EqualFold(segments[len(segments)-1], value)
}
