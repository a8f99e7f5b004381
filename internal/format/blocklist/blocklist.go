// Package blocklist reads hosts files and the network rules of Adblock Plus lists, and says which requests they block.
package blocklist

import (
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Request is what the rules can ask about.
type Request struct {
	URL  *weburl.URL
	Page *weburl.URL
	Type string // as Adblock Plus names it, such as "script" or "subdocument"
}

// A Match is the rule that blocks a request.
type Match struct{ List, Rule string }

// A List holds the rules of any number of files. It is safe for concurrent use once they are read.
type List struct {
	hosts          map[string]Match // of hosts files, which do not cover subdomains
	block, except  ruleSet
	pageExceptions ruleSet // that let a whole page load all

	Skipped int // rules that Copal cannot apply
}

// A ruleSet keeps each rule under a word that every URL that it matches has, or under "".
type ruleSet map[string][]*rule

type rule struct {
	Match
	domain  string                // that the rule names, if it is no more than that
	pattern func() *regexp.Regexp // else this; a list has tens of thousands, so each is compiled when it is first needed

	types, notTypes []string
	on, notOn       []string // the domains of pages
	party           string   // "first", "third" or "" for both
}

var word = regexp.MustCompile(`[a-z0-9%]+`)

// Blocks returns the rule that blocks r, if one does.
func (l *List) Blocks(r Request) (Match, bool) {
	if l == nil {
		return Match{}, false
	}
	match, found := l.hosts[r.URL.Host]
	if !found {
		match, found = l.block.find(r)
	}
	if !found {
		return Match{}, false
	}
	_, isExcepted := l.except.find(r)
	_, isPageExcepted := l.pageExceptions.find(Request{URL: r.Page, Page: r.Page, Type: "document"})
	return match, !isExcepted && !isPageExcepted
}

func (s ruleSet) find(r Request) (Match, bool) {
	if len(s) == 0 {
		return Match{}, false
	}
	url := r.URL.String()
	for _, key := range append(word.FindAllString(strings.ToLower(url), -1), "") {
		for _, rule := range s[key] {
			if rule.appliesTo(r) && rule.matches(r.URL, url) {
				return rule.Match, true
			}
		}
	}
	return Match{}, false
}

func (r *rule) matches(u *weburl.URL, url string) bool {
	if r.domain != "" {
		return isWithin(u.Host, r.domain)
	}
	return r.pattern().MatchString(url)
}

func (r *rule) appliesTo(request Request) bool {
	isThirdParty := request.URL.Site() != request.Page.Site()
	coversPage := func(domain string) bool { return isWithin(request.Page.Host, domain) }
	switch {
	case r.party == "third" && !isThirdParty, r.party == "first" && isThirdParty:
		return false
	case slices.Contains(r.notTypes, request.Type), len(r.types) > 0 && !slices.Contains(r.types, request.Type):
		return false
	}
	return !slices.ContainsFunc(r.notOn, coversPage) && (len(r.on) == 0 || slices.ContainsFunc(r.on, coversPage))
}

func isWithin(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
