package sideeffect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// JudgeLink says what following u would do in the name of one who is logged in. It reads only if that is evident.
func (e *Evidence) JudgeLink(u *weburl.URL) Judgement {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.judge(u)
}

// JudgeRedirect is JudgeLink for a URL that the site itself has sent a reader on to.
func (e *Evidence) JudgeRedirect(u *weburl.URL) Judgement {
	params := formParameters(u.Query())
	judgement := e.JudgeLink(u)
	switch {
	case judgement.Verdict == Unclear && !slices.ContainsFunc(params, parameter.isUnknownAction):
		return Judgement{}
	case judgement.Verdict == MayChange && isSingleSignOn(params):
		return Judgement{}
	}
	return judgement
}

// IsLink reports whether a document of the page links to u.
func (e *Evidence) IsLink(u *weburl.URL) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	_, isMarked := e.marked[u.String()]
	return isMarked || e.plain[u.String()]
}

func (e *Evidence) judge(u *weburl.URL) Judgement {
	if judgement, ok := e.marked[u.String()]; ok {
		return judgement
	}
	if word := commandIn(u); word != "" {
		return judgef(Changes, "its URL says %q", word)
	}
	if e.facts[changesFact+Pattern(u)] {
		return Judgement{Changes, "links like it ask for confirmation"}
	}
	if e.hasTokenInPath(u) {
		return Judgement{MayChange, "its path has a token"}
	}
	params := formParameters(u.Query())
	for _, p := range params {
		if e.isToken(u, p) {
			return judgef(MayChange, "its parameter %q is a token", p.name)
		}
	}
	for _, p := range params {
		switch {
		case p.isUnknownAction():
			return judgef(Unclear, "its action %q is not known to only read", p.value)
		case words(p.name).is(objectCommands) && !p.isSelector():
			return judgef(Changes, "its URL says %q", p.name)
		case !p.isAction() && !e.selects(p) && !staticFiles[u.Ext()]:
			return judgef(Unclear, "its parameter %q is not known to only choose what is shown", p.name)
		}
	}
	return Judgement{}
}

func (e *Evidence) selects(p parameter) bool {
	if e.facts[selectsFactOf(p)] {
		return true
	}
	return !p.isPreference() && (p.isSelector() || p.value == "" && isID(p.name))
}

// selectsFactOf keeps a preference's value: the language that all links carry is harmless, and another is not.
func selectsFactOf(p parameter) string {
	if p.isPreference() {
		return selectsFact + p.name + "=" + p.value
	}
	return selectsFact + p.name
}

func (e *Evidence) isToken(u *weburl.URL, p parameter) bool {
	switch {
	case e.secrets[p.value], e.secrets[p.name], e.facts[tokenFact+u.Path()+" "+p.name] && mayBeToken(p.value):
		return true
	case staticFiles[u.Ext()]: // such a token opens the file, or keeps it out of caches
		return false
	case hasTokenName(p.name):
		return p.value != "" && (!number.MatchString(p.value) || mayBeToken(p.value))
	case looksRandom(p.name):
		return p.value != ""
	}
	return looksRandom(p.value) && !e.namesObject(p.value) && !namesContent(p)
}

// namesContent reports whether a parameter is one whose value may well look random, as a commit's or a video's id does.
func namesContent(p parameter) bool {
	isURL := strings.Contains(p.value, "/") && !strings.ContainsAny(p.value, "+=")
	isAnyWord := len(p.name) == 1 && p.name != "v" && p.name != "q" || p.name == "key"
	return isURL || p.isSelector() && !isAnyWord
}

func (e *Evidence) hasTokenInPath(u *weburl.URL) bool {
	segments := segmentsOf(u.Path())
	for i, segment := range segments {
		isNamed := i > 0 && (hasTokenName(segments[i-1]) || segments[i-1] == "key") && looksRandom(segment)
		if e.secrets[segment] || isNamed && !staticFiles[u.Ext()] {
			return true
		}
	}
	return false
}

// isSingleSignOn knows the steps of OAuth, OpenID Connect, SAML and CAS, by which a session is renewed.
func isSingleSignOn(params []parameter) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(params, func(p parameter) bool { return p.name == name })
	}
	return has("client_id") && has("response_type") || has("code") && has("state") || has("SAMLRequest") || has("ticket")
}

// labelWords returns the words and numbers of a label, in any script, in lower case.
func labelWords(label string) []string {
	label, _, _ = strings.Cut(label, " (") // as in "Log out (ada)"
	return strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}
