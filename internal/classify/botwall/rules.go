package botwall

import (
	"cmp"
	_ "embed"
	"net/http"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed rules.yaml
var rulesYAML string

// A ruleSet is the content of rules.yaml, which explains each field.
type ruleSet struct {
	Headers []struct {
		Reason, Name string
		Values       []string
	}
	Phrases map[string][]string // only a place for the lists that rules share
	Rules   []rule
}

type rule struct {
	Reason   string
	Refused  bool
	MaxText  int `yaml:"max-text"`
	Header   string
	Title    []string
	Address  []string
	URL      []string
	AllURLs  []string `yaml:"all-urls"`
	ID       []string
	Code     []string
	Text     []string
	AlsoText []string `yaml:"also-text"`
	Unless   []string
}

var loadRules = sync.OnceValue(func() *ruleSet {
	var set ruleSet
	decoder := yaml.NewDecoder(strings.NewReader(rulesYAML))
	decoder.KnownFields(true) // a misspelt condition would widen its rule
	if err := decoder.Decode(&set); err != nil {
		panic("botwall: the embedded rules.yaml is invalid: " + err.Error())
	}
	return &set
})

// matches takes a page whose title and text are folded, and the length of that text.
func (r *rule) matches(p *Page, length int) bool {
	switch {
	case r.Refused && !IsRefusal(p.Status),
		length > cmp.Or(r.MaxText, usualText),
		r.Address != nil && !containsAny(p.Address, r.Address),
		r.AllURLs != nil && !allContainAny(p.URLs, r.AllURLs),
		r.ID != nil && (p.Outline == nil || !slices.ContainsFunc(r.ID, func(id string) bool { return slices.Contains(p.Outline.IDs, id) })),
		r.Code != nil && (p.Outline == nil || !containsAny(p.Outline.Code, r.Code)),
		r.Title != nil && !slices.Contains(r.Title, p.Title),
		r.Header != "" && p.Header.Get(r.Header) == "",
		r.Text != nil && !containsAny(p.Text, r.Text),
		r.AlsoText != nil && !containsAny(p.Text, r.AlsoText),
		r.URL != nil && !slices.ContainsFunc(p.URLs, func(u string) bool { return containsAny(u, r.URL) }):
		return false
	}
	return !containsAny(p.Text, r.Unless) && !containsAny(p.Title, r.Unless)
}

// IsRefusal reports whether status is one with which walls turn a client away.
func IsRefusal(status int) bool {
	switch status {
	case http.StatusAccepted, http.StatusUnauthorized, http.StatusForbidden, http.StatusMethodNotAllowed,
		http.StatusNotAcceptable, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return true
	}
	return false
}

func allContainAny(urls, parts []string) bool {
	return len(urls) > 0 && !slices.ContainsFunc(urls, func(u string) bool { return !containsAny(u, parts) })
}

func containsAny(s string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(s, phrase) })
}
