package behaviors

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Meaning is what a control's label says, by the lists that the page scripts use.
type Meaning struct {
	Changes bool // "Delete"
	Submits bool // "Submit", and nothing else
	Accepts bool // "OK"
	Refuses bool // "No"
	More    bool // "Show"
	Steps   bool // "Next"
}

// MeaningOf reads a label. One of more than a few words is a title, and means nothing.
func MeaningOf(label string) Meaning {
	const mostWords = 5
	label = strings.ToLower(strings.TrimSpace(label))
	if len(strings.Fields(label)) > mostWords {
		return Meaning{}
	}
	says := func(list string) bool { return labelMatchers()[list].MatchString(label) }
	return Meaning{
		Changes: says("sideEffect") && !says("submit"), Submits: says("submit"), Accepts: says("accept"), Refuses: says("refuse"),
		More: says("more"), Steps: says("step") || says("turn"),
	}
}

// labelMatchers are as labelMatcher in labels.js makes them.
var labelMatchers = sync.OnceValue(func() map[string]*regexp.Regexp {
	const letters = "a-zà-žа-яα-ω"
	matchers := map[string]*regexp.Regexp{}
	for list, phrases := range labelPatterns() {
		phrases = strings.ReplaceAll(phrases, "~", "["+letters+"]*")
		matchers[list] = regexp.MustCompile("(^|[^" + letters + "])(" + phrases + ")([^" + letters + "]|$)")
	}
	return matchers
})

// MayBeGate reports whether a page may be an entry gate, which only a browser can tell and pass.
// It is given the page's text, the labels of its submit buttons and the number of its links.
func MayBeGate(text string, buttons []string, links int) bool {
	const short, long, fewLinks = 400, 30_000, 12
	accepts := slices.ContainsFunc(buttons, func(label string) bool { return MeaningOf(label).Accepts })
	if len(text) > long || len(text) > 10*short && links > fewLinks && !accepts {
		return false
	}
	text = strings.ToLower(text)
	mentions := func(list string) bool {
		return slices.ContainsFunc(strings.Split(labelPatterns()[list], "|"), func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	switch {
	case mentions("age"), mentions("region"):
		return true
	case mentions("terms"):
		end := text[max(0, len(text)-short):]
		if links > fewLinks {
			return accepts || labelMatchers()["agree"].MatchString(end)
		}
		return len(buttons) > 0 || labelMatchers()["accept"].MatchString(end)
	}
	return len(text) < short && ageQuestion.MatchString(text)
}

// ageQuestion is as in gates.js.
var ageQuestion = regexp.MustCompile(`(^|\D)(1[689]|2[01])(\+|\D{1,40}[?？؟])`)
