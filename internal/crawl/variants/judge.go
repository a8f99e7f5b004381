package variants

import (
	"slices"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// How many samples in a row must restate other pages before a template's URLs are cut.
const (
	markedLimit       = 4
	markedWeakLimit   = 2
	unmarkedLimit     = 20
	unmarkedWeakLimit = 10

	markedBonus   = 1  // for a marked page with content
	unmarkedBonus = 10 // for any other
	maxBonus      = 100
)

// What counts as content, in runs of words.
const (
	minOwn = 5
	// A view that the site marks also has lines of its own, such as who changed what. They are less than this share of it.
	viewShare  = 4
	maxViewOwn = 100
)

// A mark means something only on a host with this many pages that have content and lack it.
const (
	minUnmarked  = 3
	indexedName  = "indexed" // the templates under which they are counted; no URL has these
	followedName = "followed"
)

// A Sample is a captured page.
type Sample struct {
	URL  *weburl.URL
	Link Link

	Own, Words int  // its runs of words that no earlier page had, and all
	IsError    bool // by its status
	NoIndex    bool
	IsCopy     bool // its canonical URL is another page's, and not the home page's
	IsFeed     bool
	IsData     bool // JSON, XML or plain text, whose words are not counted
	IsListPage bool // it goes on with a list, and has entries that the list's other pages did not
}

// A Verdict is what a sample has shown.
type Verdict struct {
	IsVariant bool
	IsWeak    bool     // its links are
	IsArticle bool     // it is a page of its own, and not marked, so the page that led to it was of use
	Restored  []string // the templates whose URLs must be queued again, if any were cut
}

// hasContent reports whether t is known to be that of real pages, such as the parameter that names an article.
func (t *Template) hasContent() bool {
	return t.NamesPages || t.Bonus >= 2*unmarkedBonus && t.Restated < unmarkedLimit
}

func (t *Template) isUntried() bool { return t.Samples == 0 }

// Add counts a sample for its templates. If obey is set, a marked page is a variant whatever it holds.
func (h *Host) Add(s Sample, obey bool) (v Verdict) {
	a := addressOf(s.URL)
	templates := h.templatesOf(a, s.Link)
	isView := s.Link != Link{} && slices.ContainsFunc(templates, func(t *Template) bool { return t.IsView && !t.NamesPages })
	isFixedView := isView && slices.ContainsFunc(templates, func(t *Template) bool { return t.IsView && !t.isOpen() })
	for _, t := range templates {
		t.running = max(0, t.running-1)
	}
	noIndex := s.NoIndex && (obey || h.counted(indexedName))
	isWeak := s.Link.Level >= Weak
	if s.IsError && !isFixedView && !(isWeak && len(templates) > 1) { // an article that is gone says nothing of the others
		return Verdict{IsWeak: noIndex}
	}
	isOtherFormat := isWeak && (s.IsFeed || s.IsData && s.Link.NoFollow && len(templates) > 1) || s.IsData && noIndex && isFixedView
	isMarked := noIndex || s.IsCopy || s.IsError || isOtherFormat || s.Link.NoFollow && h.counted(followedName)
	if len(templates) == 1 && !isMarked && s.Link.Level == Content && templates[0].isOpen() {
		templates[0].NamesPages = true
	}

	restates := s.Own < minOwn || isOtherFormat
	if isMarked && (isFixedView || isView && (s.IsCopy || isWeak) || s.Link.Level == OnVariant && len(templates) > 1) {
		restates = restates || s.Own < min(maxViewOwn, s.Words/viewShare)
	}
	restates = restates && !s.IsListPage || obey && isMarked
	if restates {
		h.blame(templates, isMarked)
	} else {
		v.Restored = h.credit(templates, isMarked && !s.IsListPage)
	}
	if s.Own >= minOwn && s.Words > 0 {
		h.countUnless(indexedName, s.NoIndex)
		h.countUnless(followedName, s.Link.NoFollow)
	}
	v.IsVariant = restates && isView
	v.IsWeak = v.IsVariant || noIndex
	v.IsArticle = !isMarked && !s.IsListPage && !s.IsFeed && (!restates || len(templates) == 0 || templates[0].NamesPages && !isView)
	return v
}

func (h *Host) counted(name string) bool { return h.templateOrNew(name).Samples >= minUnmarked }

func (h *Host) countUnless(name string, hasMark bool) {
	if hasMark || h.counted(name) {
		return
	}
	h.update(h.templateOrNew(name))
}

// update counts a sample, and has t stored if there is room for it.
func (h *Host) update(t *Template) {
	t.Samples++
	if h.keep(t) {
		h.changed[t] = true
	}
}

// blame counts a sample that restates. If it has a view's template, the parameter that names its article is not to blame.
func (h *Host) blame(templates []*Template, isMarked bool) {
	hasOther := slices.ContainsFunc(templates, func(t *Template) bool { return !t.hasContent() })
	for _, t := range templates {
		if hasOther && t.hasContent() {
			continue
		}
		t.Restated++
		if isMarked {
			t.Marked++
		}
		h.update(t)
	}
}

// credit counts a sample with content. The first page of any kind has some: the labels and headings that all of its kind have.
func (h *Host) credit(templates []*Template, isMarked bool) (restored []string) {
	isFirst := slices.ContainsFunc(templates, (*Template).isUntried)
	bonus := unmarkedBonus
	if isMarked {
		bonus = markedBonus
	}
	for _, t := range templates {
		if isFirst && !t.isUntried() {
			continue
		}
		if t.Restated >= markedWeakLimit {
			restored = append(restored, t.Name)
		}
		if !isFirst {
			t.Bonus = min(t.Bonus+bonus, maxBonus)
		}
		t.Restated, t.Marked, t.cut = 0, 0, 0
		h.update(t)
	}
	return restored
}

// AddReferrer counts for the templates of u that it has led to a page with content. It returns as Verdict.Restored.
func (h *Host) AddReferrer(u *weburl.URL) (restored []string) {
	return h.credit(h.templatesOf(addressOf(u), Link{Level: Derived}), true)
}
