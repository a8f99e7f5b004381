package variants

import (
	"slices"
	"strings"
)

// A derivation is how a URL is made from that of a page: it names the page, and adds something.
type derivation struct {
	subject string   // the name that both have
	open    []string // the templates of the parameters that it adds, with any value
	fixed   []string // the templates of the words that it adds, in the query or in the path
}

// derive reports whether link is made from page.
func derive(link, page address) (d derivation, ok bool) {
	samePath := link.path == page.path
	if !samePath && len(link.parameters) == 0 {
		return derivePath(link, page)
	}
	var names []string
	if samePath {
		d.subject = page.path
	} else if !page.isScript() {
		names = append(names, page.name())
	}
	for _, p := range page.parameters {
		names = append(names, p.value)
	}
	kept, losesID := 0, false
	for _, name := range names {
		if link.carries(name) {
			d.subject += " " + name
			kept++
		} else {
			losesID = losesID || !isWord(name)
		}
	}
	if losesID || kept == 0 && (!samePath || len(names) > 0) {
		return derivation{}, false
	}
	for _, p := range link.parameters {
		d.addParameter(link, page, p, names)
	}
	return d, len(d.open)+len(d.fixed) > 0
}

func (d *derivation) addParameter(link, page address, p parameter, names []string) {
	if slices.Contains(page.parameters, p) {
		return
	}
	for _, name := range names {
		prefix, ok := prefixBefore(p.value, name)
		if !ok || isFlag(name) {
			continue
		}
		if prefix != "" && isWord(prefix) {
			d.fixed = append(d.fixed, link.template(p.name, prefix+"*"))
		}
		return
	}
	if !page.hasParameter(p.name) {
		d.open = append(d.open, link.template(p.name, "*"))
	}
	if isWord(p.value) && p.name != "" {
		d.fixed = append(d.fixed, link.template(p.name, p.value))
	}
}

func isFlag(value string) bool { return value == "0" || value == "1" }

// derivePath finds /amber/print in /amber, and /wiki/Talk:Amber or /print/wiki/Amber in /wiki/Amber.
func derivePath(link, page address) (derivation, bool) {
	name := page.name()
	if len(page.parameters) > 0 || name == "" {
		return derivation{}, false
	}
	if rest, ok := strings.CutPrefix(link.path, page.path+"/"); ok && rest == link.name() && isWord(rest) && !isFlag(rest) {
		return derivation{subject: page.path, fixed: []string{link.suffixTemplate()}}, true
	}
	prefix, ok := prefixBefore(link.path, name)
	if whole, hasWhole := strings.CutSuffix(link.path, page.path); hasWhole {
		prefix, ok = whole+"/", true
	}
	if !ok || len(prefix) > maxNameBytes || strings.HasPrefix(page.path, prefix) {
		return derivation{}, false
	}
	return derivation{subject: page.path, fixed: []string{withoutNumbers(prefix) + "*"}}, true
}

// carries reports whether a's query has a name as a value, or at the end of one.
func (a address) carries(name string) bool {
	return slices.ContainsFunc(a.parameters, func(p parameter) bool {
		_, ok := prefixBefore(p.value, name)
		return ok
	})
}
