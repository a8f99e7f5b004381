package automode

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/copal-archive/copal/internal/format/extract"
)

const (
	maxSelectors = 3000
	maxInputs    = 100
	maxURLsRead  = 100 // for a sample's inputs
	minInputSize = 4   // shorter values are in many a URL by chance
	maxUnused    = 2   // samples in a row that have an input and do not use it
)

// inputPrefix begins the hook that stands for an input's values.
const inputPrefix = "value of "

// interests are the parts of a page that a group's scripts have been seen to use.
type interests struct {
	selectors map[extract.Selector]string // what they look for, found or not, with its hook
	inputs    map[input]int               // what they put into URLs, with the samples since they last did
}

// An input is a data attribute, or a setting in an inline script.
type input struct {
	name      string
	isSetting bool
}

func newInterests() interests {
	return interests{selectors: map[extract.Selector]string{}, inputs: map[input]int{}}
}

func (in input) valuesIn(shape *extract.Shape) map[string]bool {
	if in.isSetting {
		return shape.Settings[in.name]
	}
	return shape.Attributes[in.name]
}

// hooksOf returns scriptsHook, and then the page's other hooks in order.
func (i interests) hooksOf(shape *extract.Shape) []string {
	hooks := slices.Collect(maps.Keys(shape.Hooks))
	for selector, hook := range i.selectors {
		if selector.Matches(shape) {
			hooks = append(hooks, hook)
		}
	}
	for in := range i.inputs {
		if values := in.valuesIn(shape); len(values) > 0 {
			all := strings.Join(slices.Sorted(maps.Keys(values)), "\n") // together, since a script may ask for them in one bundle
			hooks = append(hooks, fmt.Sprintf("%s%q (%08x)", inputPrefix, in.name, crc32.ChecksumIEEE([]byte(all))))
		}
	}
	slices.Sort(hooks)
	return append([]string{scriptsHook}, slices.Compact(hooks)...)
}

// learn takes in what a sample's scripts looked for, and which of its values went into the URLs that they asked for.
func (i interests) learn(shape *extract.Shape, found Findings) {
	for _, list := range found.Lookups {
		for _, selector := range extract.Selectors(list) {
			if len(i.selectors) < maxSelectors {
				i.selectors[selector] = selector.String()
			}
		}
	}
	urls := decoded(found.Additions[:min(len(found.Additions), maxURLsRead)])
	for name, values := range shape.Settings {
		i.learnInput(input{name, true}, values, urls)
	}
	for name, values := range shape.Attributes {
		if strings.HasPrefix(name, "data-") {
			i.learnInput(input{name, false}, values, urls)
		}
	}
}

func (i interests) learnInput(in input, values map[string]bool, urls string) {
	unused, known := i.inputs[in]
	if !known && len(i.inputs) == maxInputs {
		return
	}
	for value := range values {
		if len(value) >= minInputSize && containsWords(urls, value) {
			i.inputs[in] = 0
			return
		}
	}
	switch {
	case unused == maxUnused:
		delete(i.inputs, in)
	case known:
		i.inputs[in]++
	}
}

func decoded(urls []string) string {
	var all strings.Builder
	for _, text := range urls {
		if unescaped, err := url.QueryUnescape(text); err == nil {
			text = unescaped
		}
		all.WriteString(text + "\n")
	}
	return all.String()
}

// containsWords reports whether the first place of words in text is not within a longer word.
func containsWords(text, words string) bool {
	before, after, found := strings.Cut(text, words)
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return found && strings.TrimRightFunc(before, isInWord) == before && strings.TrimLeftFunc(after, isInWord) == after
}
