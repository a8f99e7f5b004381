package variants

import (
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// Of a template's URLs that would be cut, this one is captured as a spot check, and then each fourth multiple.
const firstSpotCheck = 16

// A Decision is on a URL whose turn has come.
type Decision struct {
	CutAs     string // the template for which it is not to be captured, if any
	IsOpen    bool   // that template is of a parameter with any value
	IsMarked  bool   // the site marks its samples
	Order     Order  // by what is known now
	CouldWait bool   // samples that are under way may show that it is not needed
}

// Decide decides on u. If obey is set, the site's marks are enough to cut it. Unless the host is busy, no sample is under way.
func (h *Host) Decide(u *weburl.URL, link Link, obey, isBusy bool) (d Decision) {
	if obey && link.NoFollow {
		return Decision{CutAs: h.NameOf(u)}
	}
	templates := h.templatesOf(addressOf(u), link)
	d.Order = orderOf(templates, link)
	var reason *Template
	for _, t := range templates {
		if !isBusy {
			t.running = 0
		}
		isExhausted := h.isExhausted(t, link, len(templates), 0) || obey && t.Marked >= markedLimit
		if isExhausted && (reason == nil || t.rank() > reason.rank()) {
			reason = t
		}
		d.CouldWait = d.CouldWait || t.running > 0 && (t.isUntried() || h.isExhausted(t, link, len(templates), t.running))
	}
	// A new parameter on a link that only variants have is one more option of theirs.
	needsTrial := link.Level < Weak || link.Level == Weak && len(templates) <= 2
	if reason == nil || needsTrial && slices.ContainsFunc(templates, (*Template).isUntried) {
		return d
	}
	reason.cut++
	if !obey && isSpotCheck(reason.cut) {
		return Decision{}
	}
	return Decision{CutAs: reason.Name, IsOpen: reason.isOpen(), IsMarked: reason.Marked > 0}
}

// AddsID reports whether u may name another page than the one that links to it, as "?view=article&id=12" does on a list.
func (h *Host) AddsID(u, from *weburl.URL) bool {
	a, page := addressOf(u), addressOf(from)
	return slices.ContainsFunc(a.parameters, func(p parameter) bool {
		_, namesPage := prefixBefore(p.value, page.name())
		return !namesPage && !page.carries(p.value) && h.parameterTemplate(a, p).isOpen()
	})
}

// Start notes that u is being captured.
func (h *Host) Start(u *weburl.URL, link Link) {
	for _, t := range h.templatesOf(addressOf(u), link) {
		h.keep(t)
		t.running++
	}
}

// rank says how well t describes its URLs to a reader.
func (t *Template) rank() int {
	switch {
	case strings.HasSuffix(t.Name, "="):
		return 0
	case !t.isOpen():
		return 2
	case t.IsView:
		return 1
	}
	return 0
}

// isExhausted reports whether t's samples are enough to cut a URL with that link and so many templates, or will be with more samples.
func (h *Host) isExhausted(t *Template, link Link, templates, more int) bool {
	marked, restated := t.Marked+more-t.Bonus, t.Restated+more-t.Bonus
	isDiscouraged := link.Level >= Weak || link.NoFollow && h.counted(followedName)
	switch {
	case t.NamesPages, !isDiscouraged && (!t.IsView || link.Level == Content), !t.IsView && t.hasContent():
		return false
	case t.isOpen() && !t.OfArticles && link.Level < OnVariant && templates <= 2: // it may name the pages of a closed area
		return marked >= possibleIDLimit/templates
	case link.Level >= Weak:
		isNoArticle := link.Level == OnVariant || !t.isOpen() && !t.isOfPath()
		return marked >= markedWeakLimit || t.IsView && isNoArticle && restated >= unmarkedWeakLimit
	}
	return marked >= markedLimit || !t.isOpen() && restated >= unmarkedLimit
}

func isSpotCheck(nth int) bool {
	for nth > firstSpotCheck && nth%4 == 0 {
		nth /= 4
	}
	return nth == firstSpotCheck
}

// An Order says when a URL is captured.
type Order int

// The orders.
const (
	First Order = iota
	Later       // the site discourages it
	Last        // it is probably a variant
)

// OrderOf returns when to capture u.
func (h *Host) OrderOf(u *weburl.URL, link Link) Order {
	if link == (Link{}) {
		return First
	}
	return orderOf(h.templatesOf(addressOf(u), link), link)
}

func orderOf(templates []*Template, link Link) Order {
	order := First
	isDiscouraged := link.Level >= Weak || link.NoFollow
	if isDiscouraged {
		order = Later
	}
	for _, t := range templates {
		switch {
		case !t.IsView, t.hasContent(), link == Link{}:
		case !t.isOpen(), t.Marked > 0, isDiscouraged:
			return Last
		case link.Level == Plain:
			order = Later
		}
	}
	return order
}
