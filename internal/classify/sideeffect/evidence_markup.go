package sideeffect

import (
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// readMarkup notes the links whose attributes or label say that they change something.
func (e *Evidence) readMarkup(anchors []extract.Anchor) {
	plainPatterns := map[string]bool{}
	for _, a := range anchors {
		if markupOf(a).Verdict == Reads {
			e.plain[a.URL.String()], plainPatterns[Pattern(a.URL)] = true, true
		}
	}
	for _, a := range anchors {
		url, judgement := a.URL.String(), markupOf(a)
		switch {
		case judgement.Verdict == Reads:
		case e.plain[url] && (a.Method != "" || e.isOwnURL(a.URL)): // a script does the change, and the URL shows the object
		default:
			e.marked[url] = judgement
			if pattern := Pattern(a.URL); a.Confirms && a.Method == "" && !plainPatterns[pattern] && !strings.HasSuffix(pattern, "/*") {
				e.learn(changesFact + pattern)
			}
		}
	}
}

func (e *Evidence) isOwnURL(u *weburl.URL) bool {
	return u.Query() == "" && !slices.ContainsFunc(segmentsOf(u.Path()), func(segment string) bool { return !e.own[segment] })
}

func markupOf(a extract.Anchor) Judgement {
	label := strings.Join(labelWords(a.Label), "+")
	switch {
	case a.Method != "":
		return judgef(Changes, "its markup asks for a %s", a.Method)
	case a.Confirms:
		return Judgement{Changes, "its markup asks for confirmation"}
	case commandLabels[label] && !spellsTitle(a):
		return judgef(Changes, "its label says %q", a.Label)
	case label == "" && words(a.Icon).has(commandIcons):
		return judgef(Changes, "its icon says %q", words(a.Icon).first(commandIcons))
	}
	return Judgement{}
}

// spellsTitle reports whether a link's label is from the title of the page that it leads to, as in /wiki/Like.
func spellsTitle(a extract.Anchor) bool {
	spells := func(name string) bool {
		return strings.Contains(strings.Join(labelWords(name), " "), strings.Join(labelWords(a.Label), " "))
	}
	segments := segmentsOf(a.URL.Path())
	if len(segments) > 0 && spells(segments[len(segments)-1]) {
		return commandIn(a.URL) == "" && (isTitle(segments[len(segments)-1]) || len(segments) > 1 && titleFolders[segments[len(segments)-2]])
	}
	return slices.ContainsFunc(formParameters(a.URL.Query()), func(p parameter) bool {
		return p.isSelector() && !words(p.name).is(routeNames) && spells(p.value)
	})
}
