package variants

import (
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/classify/novelty"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// How many samples in a row must restate other pages before a template's URLs are cut.
const (
	markedLimit       = 4
	markedWeakLimit   = 2
	unmarkedLimit     = 20
	unmarkedWeakLimit = 10
	possibleIDLimit   = 20

	markedBonus    = 1  // for a marked page with content
	unmarkedBonus  = 10 // for any other
	maxBonus       = 100
	maxMarkedBonus = 8
)

// What counts as content, in runs of words.
const (
	minOwn = novelty.MinOwn
	// A view that the site marks also has lines of its own, such as who changed what. They are less than this share of it.
	viewShare  = 4
	maxViewOwn = 100
	minPassage = 20 // new runs in a row, which are no such lines
)

// A mark means something only on a host with this many pages that have content and lack it.
const (
	minUnmarked  = 3
	indexedName  = "indexed" // the templates under which they are counted; no URL has these
	followedName = "followed"
	originalName = "original"
)

// A Sample is a captured page.
type Sample struct {
	URL  *weburl.URL
	Link Link

	Own, Words int // its runs of words that no earlier page had, and all
	Passage    int // the most new runs in a row

	HasOtherCanonical, CanonicalIsHome bool

	IsError    bool // by its status
	NoIndex    bool
	IsFeed     bool
	IsData     bool   // JSON, XML or plain text, whose words are not counted
	IsListPage bool   // it goes on with a list, and has entries that the list's other pages did not
	Position   string // the parameter in which it differs from those pages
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
	templates := h.templatesOf(addressOf(s.URL), s.Link)
	for _, t := range templates {
		t.running = max(0, t.running-1)
	}
	j := h.newJudgement(s, templates, obey)
	if j.saysNothing() {
		return Verdict{IsWeak: j.NoIndex}
	}
	isMarked := j.isMarked()
	if len(templates) == 1 && !isMarked && s.Link.Level == Content && templates[0].isOpen() {
		templates[0].NamesPages = true
	}
	restates := j.restates() || obey && isMarked
	switch {
	case restates:
		h.blame(templates, isMarked)
	case s.IsListPage && s.Position != "": // which speaks for paging, and not for the view that is paged
		isOther := func(t *Template) bool { return !strings.Contains(t.Name, "?"+s.Position+"=") }
		v.Restored = h.credit(slices.DeleteFunc(slices.Clone(templates), isOther), isMarked)
	default:
		v.Restored = h.credit(templates, isMarked)
	}
	if s.Own >= minOwn && s.Words > 0 {
		h.countUnless(indexedName, s.NoIndex)
		h.countUnless(followedName, s.Link.NoFollow)
		h.countUnless(originalName, s.HasOtherCanonical)
	}
	v.IsVariant = restates && j.isView
	v.IsWeak = v.IsVariant || j.NoIndex
	isOrdinary := len(templates) == 0 || templates[0].NamesPages && !j.isView
	v.IsArticle = !isMarked && !s.IsListPage && !s.IsFeed && (!restates || isOrdinary)
	return v
}

// A judgement is a sample without the marks that mean nothing on its host, and with what its templates say.
type judgement struct {
	Sample
	templates           int
	isWeak              bool
	isView, isFixedView bool
	isViewOfArticle     bool
	isClosedView        bool // an article's view that is noindex, though all the host's pages may be
}

func (h *Host) newJudgement(s Sample, templates []*Template, obey bool) judgement {
	j := judgement{Sample: s, templates: len(templates), isWeak: s.Link.Level >= Weak}
	j.NoIndex = s.NoIndex && (obey || h.counted(indexedName))
	j.HasOtherCanonical = s.HasOtherCanonical && (obey || h.counted(originalName) && !s.CanonicalIsHome)
	j.Link.NoFollow = s.Link.NoFollow && h.counted(followedName)
	for _, t := range templates {
		if t.IsView && !t.NamesPages && s.Link != (Link{}) {
			j.isView = true
			j.isFixedView = j.isFixedView || !t.isOpen()
			j.isViewOfArticle = j.isViewOfArticle || t.OfArticles
		}
	}
	j.isClosedView = s.NoIndex && j.isViewOfArticle && (j.isFixedView || s.Link.Level == OnVariant)
	return j
}

// saysNothing reports whether the sample is an article that is gone, or a file that is known by another URL. The next may be neither.
func (j judgement) saysNothing() bool {
	if j.IsError {
		return !j.isFixedView && (!j.isWeak || j.templates < 2)
	}
	return j.Words == 0 && j.Own == 0 && !j.IsData && !j.IsFeed && !j.isFixedView
}

func (j judgement) isMarked() bool {
	// A list that is not to be indexed often says nofollow too, and means nothing by it about its articles.
	return j.NoIndex || j.HasOtherCanonical || j.Link.NoFollow && j.Link.Level != Weak || j.IsError || j.isOtherFormat()
}

// isOtherFormat reports whether the sample is a page's source, or a variant's feed or data, whose words are not counted.
func (j judgement) isOtherFormat() bool {
	if j.IsData {
		return j.NoIndex && j.isFixedView || j.isWeak && j.Link.NoFollow && j.templates > 1 || j.isWeak && j.IsFeed
	}
	return j.isWeak && j.IsFeed
}

func (j judgement) restates() bool {
	switch {
	case j.IsListPage:
		return false
	case j.Own < minOwn, j.isOtherFormat():
		return true
	case !j.isMarked() && !j.isClosedView, j.Own >= min(maxViewOwn, j.Words/viewShare):
		return false
	case j.isViewOfArticle && j.HasOtherCanonical: // as an old revision is, with a paragraph that has since been changed
		return true
	}
	return j.Passage < minPassage && (j.isFixedView || j.isViewOfArticle && j.isWeak || j.Link.Level == OnVariant && j.templates > 1)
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
	bonus, most := unmarkedBonus, maxBonus
	if isMarked {
		bonus, most = markedBonus, maxMarkedBonus
	}
	for _, t := range templates {
		if isFirst && !t.isUntried() {
			continue
		}
		if t.Restated >= markedWeakLimit {
			restored = append(restored, t.Name)
		}
		if !isFirst {
			t.Bonus = max(t.Bonus, min(t.Bonus+bonus, most))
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
