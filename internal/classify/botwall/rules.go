package botwall

import (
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
	OnlyURL  bool `yaml:"only-url"`
	MaxText  int  `yaml:"max-text"`
	Header   string
	Title    []string
	URL      []string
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

func (r *rule) matches(p *Page) bool {
	switch {
	case r.Refused && !isRefusal(p.Status),
		r.OnlyURL && len(p.URLs) != 1,
		r.MaxText > 0 && len(p.Text) > r.MaxText,
		r.Title != nil && !slices.Contains(r.Title, p.Title),
		r.Header != "" && p.Header.Get(r.Header) == "",
		r.Text != nil && !containsAny(p.Text, r.Text),
		r.AlsoText != nil && !containsAny(p.Text, r.AlsoText),
		r.URL != nil && !slices.ContainsFunc(p.URLs, func(u string) bool { return containsAny(u, r.URL) }):
		return false
	}
	return !containsAny(p.Text, r.Unless) && !containsAny(p.Title, r.Unless)
}

func isRefusal(status int) bool {
	switch status {
	case http.StatusAccepted, http.StatusUnauthorized, http.StatusForbidden, http.StatusMethodNotAllowed,
		http.StatusNotAcceptable, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return true
	}
	return false
}

func containsAny(s string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(s, phrase) })
}
