package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
)

// maxCards keeps the report of a large crawl quick to open.
const maxCards = 500

// A Summary counts a collection's captures by outcome. A URL captured twice counts twice.
type Summary struct {
	Pages                                       int
	Complete, Partial, Blocked, Failed, Skipped int
	Unreadable                                  int // page records that could not be read; no part of Pages
	Replaced                                    int // incomplete captures that a later one has replaced; no part of Pages
}

// replaced is the section of the incomplete captures that a later one has replaced.
const replaced archive.Outcome = "replaced"

// A section is the pages of one outcome.
type section struct {
	Outcome archive.Outcome
	Meaning string
	Count   int
	Cards   []*card
}

// Omitted counts the pages that have no card.
func (s *section) Omitted() int { return s.Count - len(s.Cards) }

// A selection counts all pages and keeps cards for the worst of them.
type selection struct {
	Sections    []*section // worst first
	Pages       int
	Shown       int
	First, Last time.Time

	Unreadable int
	FirstError string
}

func newSelection() *selection {
	return &selection{Sections: []*section{
		{Outcome: archive.Failed, Meaning: "The page itself could not be captured."},
		{Outcome: archive.Blocked, Meaning: "The site would not show the page."},
		{Outcome: archive.Partial, Meaning: "Something that a reader would miss could not be captured."},
		{Outcome: archive.Complete, Meaning: "Nothing that a reader would miss is missing."},
		{Outcome: archive.Skipped, Meaning: "There was no page to capture, or a rule said not to."},
		{Outcome: replaced, Meaning: "These lacked something, and the page was captured again later. They are kept, and not counted."},
	}}
}

// Omitted counts the pages that have no card.
func (s *selection) Omitted() int { return s.Pages - s.Shown }

func (s *selection) add(page *archive.Page) {
	rank := s.rank(page.Outcome)
	if page.Replaced {
		rank = s.rank(replaced)
	}
	sec := s.Sections[rank]
	sec.Count++
	s.Pages++
	if !page.Time.IsZero() && (s.First.IsZero() || page.Time.Before(s.First)) {
		s.First = page.Time
	}
	if page.Time.After(s.Last) {
		s.Last = page.Time
	}
	if s.Shown < maxCards || s.dropCardBelow(rank) {
		sec.Cards = append(sec.Cards, newCard(page))
		s.Shown++
	}
}

func (s *selection) addUnreadable(err error) {
	s.Unreadable++
	if s.Unreadable == 1 {
		s.FirstError = clip(err.Error())
	}
}

// rank puts an outcome that it does not know with the failures, where it will be seen.
func (s *selection) rank(outcome archive.Outcome) int {
	return max(slices.IndexFunc(s.Sections, func(sec *section) bool { return sec.Outcome == outcome }), 0)
}

func (s *selection) dropCardBelow(rank int) bool {
	for _, sec := range slices.Backward(s.Sections[rank+1:]) {
		if n := len(sec.Cards); n > 0 {
			sec.Cards = slices.Delete(sec.Cards, n-1, n)
			s.Shown--
			return true
		}
	}
	return false
}

// sort brings the versions of a URL together, newest first.
func (s *selection) sort() {
	for _, sec := range s.Sections {
		slices.SortStableFunc(sec.Cards, func(a, b *card) int {
			return cmp.Or(cmp.Compare(a.URL, b.URL), b.Time.Compare(a.Time))
		})
	}
}

func (s *selection) summary() Summary {
	count := func(outcome archive.Outcome) int { return s.Sections[s.rank(outcome)].Count }
	return Summary{
		Pages: s.Pages - count(replaced), Complete: count(archive.Complete), Partial: count(archive.Partial),
		Blocked: count(archive.Blocked), Failed: count(archive.Failed), Skipped: count(archive.Skipped),
		Unreadable: s.Unreadable, Replaced: count(replaced),
	}
}

// Verdict says in a sentence how the capture went.
func (s *selection) Verdict() string {
	total := s.summary()
	incomplete := total.Partial + total.Blocked + total.Failed
	switch tried := total.Complete + incomplete; {
	case total.Complete+total.Partial == 0:
		return "No page was captured."
	case tried == 1 && incomplete == 0:
		return "The page was captured, and nothing is missing from it."
	case tried == 1:
		return "The page was captured, but something is missing from it."
	case incomplete == 0:
		return count(tried, "page") + " were captured, and nothing is missing from them."
	default:
		return "Something is missing from " + number(incomplete) + " of " + count(tried, "page") + "."
	}
}
