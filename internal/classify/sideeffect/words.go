package sideeffect

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

//go:embed words.txt
var wordLists string

type vocabulary map[string]bool

// words.txt says what each is for.
var (
	logoutWords     = loadVocabulary("logout")
	commandWords    = loadVocabulary("command")
	objectCommands  = loadVocabulary("object command")
	titleFolders    = loadVocabulary("title folder")
	commandIcons    = loadVocabulary("command icon")
	writeWords      = loadVocabulary("write")
	settingsWords   = loadVocabulary("settings")
	vagueWords      = loadVocabulary("vague")
	readWords       = loadVocabulary("read")
	actionNames     = loadVocabulary("action name")
	routeNames      = loadVocabulary("route name")
	pagingNames     = loadVocabulary("paging name")
	selectorNames   = loadVocabulary("selector name")
	preferenceNames = loadVocabulary("preference name")
	tokenNames      = loadVocabulary("token name")
	inputNames      = loadVocabulary("input name")
	formWriteWords  = loadVocabulary("form write")
	viewWords       = loadVocabulary("view")
	sortWords       = loadVocabulary("sort")
	pageWords       = loadVocabulary("page")
	stateNames      = loadVocabulary("state name")
	methodNames     = loadVocabulary("method name")
	gateWords       = loadVocabulary("gate")
	agreementWords  = loadVocabulary("agreement")
	consentWords    = loadVocabulary("consent")
	sessionWords    = loadVocabulary("session")
	heartbeatWords  = loadVocabulary("heartbeat")
	commandLabels   = loadVocabulary("command label")
	staticFiles     = loadVocabulary("static file")
	scriptFiles     = loadVocabulary("script file")
)

func loadVocabulary(section string) vocabulary {
	_, rest, _ := strings.Cut(wordLists, "\n["+section+"]\n")
	words := vocabulary{}
	for line := range strings.Lines(rest) {
		if strings.HasPrefix(line, "[") || strings.HasPrefix(line, "#") {
			break
		}
		for word := range strings.FieldsSeq(line) {
			words[word] = true
		}
	}
	if len(words) == 0 {
		panic("words.txt has no section " + section)
	}
	return words
}

// A phrase is the lower-case words of a name, such as "add", "to" and "cart".
type phrase []string

var (
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	particles   = regexp.MustCompile(`(?i)(log|sign)[-_ ]?(out|off|up)`)
)

func words(name string) phrase {
	name = particles.ReplaceAllStringFunc(name, func(verb string) string {
		return " " + strings.ToLower(particles.ReplaceAllString(verb, "$1$2")) + " "
	})
	found := wordPattern.FindAllString(name, 100)
	for i, word := range found {
		found[i] = strings.ToLower(word)
	}
	return found
}

// first returns the first word that is in one of the vocabularies, or "".
func (p phrase) first(among ...vocabulary) string {
	for _, word := range p {
		if slices.ContainsFunc(among, func(v vocabulary) bool { return v[word] }) {
			return word
		}
	}
	return ""
}

func (p phrase) has(among ...vocabulary) bool { return p.first(among...) != "" }

// is reports whether the words, run together, are in v: per_page is "perpage".
func (p phrase) is(v vocabulary) bool { return v[strings.Join(p, "")] }

// startsWith reports whether the first word is in v.
func (p phrase) startsWith(v vocabulary) bool { return len(p) > 0 && v[p[0]] }

// endsWith reports whether the last word is in v.
func (p phrase) endsWith(v vocabulary) bool { return len(p) > 0 && v[p[len(p)-1]] }
