package variants

import (
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxPositionSegments is what a position may add to a path, as in /page/2.
const maxPositionSegments = 2

// A Position is what tells one page of a list from another.
type Position struct {
	List      string // a name for all the list's pages
	Parameter string // "" if it is in the path
	IsNumber  bool   // or else it may be a cursor
	IsStep    bool   // the previous page has a position too
	IsStart   bool   // it is page 1 or 2, whose entries the page that leads to the list may have too
}

// PositionOf reports whether, by their URLs, u may be a further page of the list on previous.
// Then the two differ only in a number, or in one parameter.
func PositionOf(u, previous *weburl.URL) (Position, bool) {
	a, b := addressOf(u), addressOf(previous)
	var added []parameter
	namesPrevious := a.path == b.path
	for _, p := range a.parameters {
		if a.path != b.path && sameName(p.value, b.name()) {
			namesPrevious = true
		} else if !slices.Contains(b.parameters, p) {
			added = append(added, p)
		}
	}
	if namesPrevious && len(added) == 1 {
		p := added[0]
		position := Position{List: a.path + "?" + p.name, Parameter: p.name, IsNumber: isNumber(p.value), IsStep: b.hasParameter(p.name)}
		position.IsStart = !position.IsStep && (isFlag(p.value) || p.value == "2")
		return position, p.value != ""
	}
	if a.path == b.path || len(added) > 0 {
		return Position{}, false
	}
	list := withoutNumbers(a.path)
	rest, isBelow := strings.CutPrefix(a.path, strings.TrimSuffix(b.path, "/"+indexName(b))+"/")
	addsPosition := isBelow && strings.Count(rest, "/") < maxPositionSegments && rest != withoutNumbers(rest)
	return Position{List: list, IsNumber: true, IsStep: !addsPosition}, addsPosition || list == withoutNumbers(b.path)
}

// IsChoice reports whether what looks like u's position is a word that other pages add too, as they do an order.
func (h *Host) IsChoice(u *weburl.URL, position Position) bool {
	a := addressOf(u)
	return slices.ContainsFunc(a.parameters, func(p parameter) bool {
		return p.name == position.Parameter && !h.parameterTemplate(a, p).isOpen()
	})
}

// indexName returns the name of a file that stands for its directory, or "".
func indexName(a address) string {
	if strings.HasPrefix(a.name(), "index.") {
		return a.name()
	}
	return ""
}

// IsEntry reports whether a link on the page at u may be an entry of a list: it is no view, and no other page of the list.
func (h *Host) IsEntry(link, u *weburl.URL, position Position) bool {
	a, page := addressOf(link), addressOf(u)
	_, isDerived := derive(a, page)
	sharesName := len(a.parameters) > 1 && slices.ContainsFunc(page.parameters, func(p parameter) bool {
		return !isFlag(p.value) && a.carries(p.value)
	})
	isView := slices.ContainsFunc(h.templatesOf(a, Link{Level: Weak}), func(t *Template) bool {
		return t.IsView && !t.hasContent() && (!t.isOpen() || t.Marked > 0 && (isDerived || sharesName))
	})
	leadsBack := slices.ContainsFunc(a.parameters, func(p parameter) bool { // as a link to log in does
		return strings.HasPrefix(p.value, "/") || strings.Contains(p.value, "://")
	})
	if link.Host != u.Host || isView || leadsBack {
		return false
	}
	if a.path != page.path {
		return withoutNumbers(a.path) != withoutNumbers(page.path)
	}
	if a.hasParameter(position.Parameter) { // an entry may remember the page that it is on
		return slices.ContainsFunc(a.parameters, func(p parameter) bool {
			return p.name != position.Parameter && !page.hasParameter(p.name) && !isWord(p.value)
		})
	}
	return slices.ContainsFunc(a.parameters, func(p parameter) bool {
		if slices.Contains(page.parameters, p) {
			return false
		}
		return len(a.parameters) == 1 || !isWord(p.value) || page.hasParameter(p.name)
	})
}
