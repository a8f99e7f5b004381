package sideeffect

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

func judgePost(r Request) Judgement {
	params := parameters(r)
	switch judgeGraphQL(params) {
	case Changes:
		return Judgement{Changes, "it is a GraphQL mutation"}
	case Reads:
		return Judgement{}
	}
	var vague string
	saysRead := false
	hasToken := slices.ContainsFunc(params, func(p parameter) bool { return hasTokenName(p.name) })
	for _, name := range operationNames(r, params) {
		switch word := writeWordOf(name); {
		case name.startsWith(readWords) && !name.has(logoutWords, commandWords): // as in getCart
			saysRead = true
		case word != "":
			return judgef(Changes, "it says %q", word)
		case name.has(settingsWords) && hasToken:
			return judgef(Changes, "it says %q, and has a token", name.first(settingsWords))
		case name.has(vagueWords):
			vague = name.first(vagueWords)
		case name.has(readWords):
			saysRead = true
		}
	}
	for _, p := range params {
		if !p.nested && words(p.name).has(logoutWords, commandWords) {
			return judgef(Changes, "it says %q", p.name)
		}
		if p.agreesToTerms() {
			vague = p.name
		}
	}
	switch {
	case slices.ContainsFunc(params, parameter.isInput) && (vague != "" || !saysRead):
		return Judgement{Changes, "it sends a text or an amount"}
	case vague != "":
		return judgef(MayChange, "it says %q", vague)
	case slices.ContainsFunc(params, parameter.isUnknownAction):
	case saysRead && !namesOperationOnObject(r), isOnlyPaging(params) && !namesOperationOnObject(r):
		return Judgement{}
	}
	return Judgement{Unclear, "it is a POST, and nothing says that it only reads"}
}

func writeWordOf(name phrase) string {
	if name.endsWith(readWords) && !name.has(logoutWords, commandWords, objectCommands) { // as in commentList
		return ""
	}
	for _, word := range name {
		if logoutWords[word] || commandWords[word] || writeWords[word] || objectCommands[word] && !vagueWords[word] {
			return word
		}
	}
	return ""
}

// operationNames returns the parts of a request that may name what it does: path segments, and the values of actions.
func operationNames(r Request, params []parameter) (names []phrase) {
	texts := strings.Split(strings.TrimSuffix(r.URL.Path(), path.Ext(r.URL.Path())), "/")
	for _, p := range params {
		if p.isAction() {
			texts = append(texts, p.value)
		}
	}
	for _, text := range texts {
		names = append(names, words(text))
	}
	return names
}

// namesOperationOnObject reports whether the path ends as /posts/3/boost does: in a number, and then a word that is no list's.
func namesOperationOnObject(r Request) bool {
	segments := segmentsOf(r.URL.Path())
	last := len(segments) - 1
	if last < 1 || !isID(segments[last-1]) {
		return false
	}
	return !words(segments[last]).has(readWords) && !strings.HasSuffix(segments[last], "s")
}

// isOnlyPaging reports whether a request asks for a page of something. A size alone may be that of a shirt.
func isOnlyPaging(params []parameter) bool {
	return slices.ContainsFunc(params, func(p parameter) bool { return p.isPaging() && p.name != "size" })
}

var (
	mutation     = regexp.MustCompile(`(?m)(^|\})\s*mutation\b\s*\w*\s*[({@]`)
	graphQLQuery = regexp.MustCompile(`(?m)(^|\})\s*query\b\s*\w*\s*[({@]|\A\s*\{\s*\w`)
)

// judgeGraphQL goes by the text of the operations, which may come in a batch.
func judgeGraphQL(params []parameter) Verdict {
	verdict := Unclear
	for _, p := range params {
		switch {
		case p.name != "query":
		case mutation.MatchString(p.value):
			return Changes
		case graphQLQuery.MatchString(p.value):
			verdict = Reads
		}
	}
	return verdict
}
