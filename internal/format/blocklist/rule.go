package blocklist

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

var (
	withOptions = regexp.MustCompile(`^(.*)\$(~?[\w-]+(?:=[^,]*)?(?:,~?[\w-]+(?:=[^,]*)?)*)$`)
	wholeDomain = regexp.MustCompile(`^\|\|([a-z0-9.-]+)\^$`)
	types       = strings.Fields("script image stylesheet object xmlhttprequest subdocument ping websocket font media other document")
	synonyms    = map[string]string{"xhr": "xmlhttprequest", "css": "stylesheet", "frame": "subdocument", "3p": "third-party"}
)

// addRule takes an Adblock Plus filter. One that it does not wholly understand is skipped, or it might block too much.
func (l *List) addRule(source Match, text string) {
	text, isException := strings.CutPrefix(text, "@@")
	r, matchCase, ok := &rule{Match: source}, false, true
	if m := withOptions.FindStringSubmatch(text); m != nil {
		text = m[1]
		matchCase, ok = r.setOptions(strings.ToLower(m[2]))
	}
	key, isValid := r.setPattern(text, matchCase)
	switch {
	case !ok || !isValid:
		l.Skipped++
	case isException && slices.Contains(r.types, "document"):
		l.pageExceptions[key] = append(l.pageExceptions[key], r)
	case isException:
		l.except[key] = append(l.except[key], r)
	default:
		l.block[key] = append(l.block[key], r)
	}
}

func (r *rule) setOptions(options string) (matchCase, ok bool) {
	for option := range strings.SplitSeq(options, ",") {
		option, isNegated := strings.CutPrefix(option, "~")
		if synonym := synonyms[option]; synonym != "" {
			option = synonym
		}
		switch domains, hasDomains := strings.CutPrefix(option, "domain="); {
		case hasDomains:
			r.setDomains(domains)
		case option == "third-party" && isNegated:
			r.party = "first"
		case option == "third-party":
			r.party = "third"
		case option == "match-case":
			matchCase = true
		case option == "important", option == "all":
		case !slices.Contains(types, option):
			return false, false
		case isNegated:
			r.notTypes = append(r.notTypes, option)
		default:
			r.types = append(r.types, option)
		}
	}
	return matchCase, true
}

func (r *rule) setDomains(domains string) {
	for domain := range strings.SplitSeq(domains, "|") {
		if domain, isNegated := strings.CutPrefix(domain, "~"); isNegated {
			r.notOn = append(r.notOn, domain)
		} else {
			r.on = append(r.on, domain)
		}
	}
}

var wildcards = strings.NewReplacer(`\*`, `.*`, `\^`, `(?:[^\w.%-]|$)`)

// setPattern returns the word under which to keep the rule.
func (r *rule) setPattern(text string, matchCase bool) (key string, isValid bool) {
	flags := "(?i)"
	if matchCase {
		flags = ""
	}
	if len(text) > 2 && text[0] == '/' && text[len(text)-1] == '/' {
		compiled, err := regexp.Compile(flags + text[1:len(text)-1])
		r.pattern = func() *regexp.Regexp { return compiled }
		return "", err == nil
	}
	if m := wholeDomain.FindStringSubmatch(strings.ToLower(text)); m != nil {
		r.domain = m[1]
		return keyOf(text), true
	}
	middle, start, end := text, "", ""
	if rest, ok := strings.CutPrefix(middle, "||"); ok {
		middle, start = rest, `^\w+://(?:[^/?]*\.)?`
	} else if rest, ok := strings.CutPrefix(middle, "|"); ok {
		middle, start = rest, "^"
	}
	if rest, ok := strings.CutSuffix(middle, "|"); ok {
		middle, end = rest, "$"
	}
	expression := flags + start + wildcards.Replace(regexp.QuoteMeta(middle)) + end
	r.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	const maxPattern = 2000
	return keyOf(text), utf8.ValidString(text) && len(text) <= maxPattern
}

// keyOf returns the longest word that has a delimiter on both sides, and so is a whole word of any URL that matches.
func keyOf(pattern string) (key string) {
	pattern = strings.ToLower(pattern)
	for _, at := range word.FindAllStringIndex(pattern, -1) {
		isWhole := at[0] > 0 && at[1] < len(pattern) && pattern[at[0]-1] != '*' && pattern[at[1]] != '*'
		if isWhole && at[1]-at[0] > len(key) {
			key = pattern[at[0]:at[1]]
		}
	}
	return key
}
