package extract

import (
	"net/url"
	"slices"
	"strings"
)

// addTarget adds where a link leads, even if that takes a javascript: URL.
func (r resolver) addTarget(href string, ref Ref) {
	href = trimLeftSpace(href)
	if !hasPrefixFold(href, "javascript:") {
		r.addRef(href, ref)
		return
	}
	code := href[len("javascript:"):]
	if unescaped, err := url.PathUnescape(code); err == nil {
		code = unescaped
	}
	r.addOpenedPages(code)
}

var (
	windowNames = setOf("window self top parent")
	// Every site had its own function for pop-ups, named with these words.
	popUpWords = []string{"open", "pop", "win", "launch"}
)

// addOpenedPages takes the literal URLs to which a click's code sends a window.
func (r resolver) addOpenedPages(code string) {
	// What a visitor is asked to confirm changes something.
	if len(code) > maxURLBytes || !strings.ContainsAny(code, `'"`) || strings.Contains(code, "confirm(") {
		return
	}
	t := tokenizeJS(code)
	for i := range t {
		isLocation := t.is(i, "location") || t.is(i, "href") && t.is(i-2, "location")
		if page, ok := t.assigned(i + 2); ok && isLocation {
			r.add(page, Link)
		}
		if t[i].isString || !t.is(i+1, "(") || i+2 >= len(t) || !t[i+2].isString {
			continue
		}
		// The bound keeps calls within calls from taking quadratic time.
		const longest = 64
		args, _ := t[i+2 : min(i+2+longest, len(t))].split(",")
		switch name := t[i].text; {
		case name == "open" && i >= 2 && windowNames[t[i-2].text], name == "MM_openBrWindow",
			(name == "replace" || name == "assign") && t.is(i-2, "location"):
			r.add(args[0].text(), Link)
		case name == "MM_goToURL": // frames and URLs by turns
			for ; len(args) >= 2; args = args[2:] {
				r.add(args[1].text(), Link)
			}
		case slices.ContainsFunc(popUpWords, func(word string) bool { return strings.Contains(strings.ToLower(name), word) }):
			if page, kind := fileNamedBy("", args[0].text()); kind != "" {
				r.addRef(page, Ref{Kind: Link, Guess: true})
			}
		}
	}
}
