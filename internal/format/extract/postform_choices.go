package extract

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A choice is a select, or a group of radio buttons.
type choice struct {
	name   string
	values []string
}

// choicesFor returns the choices that a button is there to send. Some sites have one form around the whole page.
func (f *parsedForm) choicesFor(button *html.Node) (choices []choice) {
	for _, node := range f.controls {
		name, values := attributeOf(node, "name"), valuesOf(node)
		if name == "" || len(values) == 0 || !f.isNearest(button, node) {
			continue
		}
		if at := slices.IndexFunc(choices, func(c choice) bool { return c.name == name }); at >= 0 {
			choices[at].values = append(choices[at].values, values...)
		} else {
			choices = append(choices, choice{name, values})
		}
	}
	return choices
}

func valuesOf(control *html.Node) (values []string) {
	if control.Data == "input" && strings.EqualFold(attributeOf(control, "type"), "radio") {
		return []string{cmp.Or(attributeOf(control, "value"), "on")}
	}
	for node := range control.Descendants() {
		if node.Type != html.ElementNode || node.Data != "option" || hasAttribute(node, "disabled") {
			continue
		}
		value, ok := lookupAttribute(node, "value")
		if !ok {
			value = strings.TrimSpace(textIn(node))
		}
		values = append(values, value)
	}
	return values
}

// isNearest reports whether no other button shares a smaller part of the page with field.
func (f *parsedForm) isNearest(button, field *html.Node) bool {
	for outer := range field.Ancestors() {
		if isInside(button, outer) {
			return true
		}
		for node := range outer.Descendants() {
			if node.Type == html.ElementNode && kindOfControl(node) == ButtonField {
				return false
			}
		}
	}
	return false
}

// combinations returns values by name. There is one, with none, if there are no choices.
func combinations(choices []choice) []map[string]string {
	all := []map[string]string{{}}
	for _, c := range choices {
		if len(all)*len(c.values) > maxCombinations {
			return singleChanges(choices)
		}
		var longer []map[string]string
		for _, chosen := range all {
			for _, value := range c.values {
				with := maps.Clone(chosen)
				with[c.name] = value
				longer = append(longer, with)
			}
		}
		all = longer
	}
	return all
}

func singleChanges(choices []choice) (all []map[string]string) {
	for _, c := range choices {
		for _, value := range c.values {
			all = append(all, map[string]string{c.name: value})
		}
	}
	return all
}
