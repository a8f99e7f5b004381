package report

import (
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
)

const (
	maxListItems = 20
	maxTextBytes = 400
)

// A card is what the report shows of one capture. Its size is bounded, whatever the page's.
type card struct {
	pageID, fullURL string // by which its records are found

	URL, FinalURL, Title string
	Outcome              archive.Outcome
	Reason               string
	Route, RouteReason   string
	Time                 time.Time
	Seconds              float64
	Status               int
	MIME                 string
	Verified             *archive.Verdict
	Unchanged            bool
	Resources, Shared    int
	Version, Versions    int // its place among the captures of its URL, from 1

	Advice  Advice
	Gaps    list[archive.Problem]
	Mends   list[archive.Problem]
	Guesses list[archive.Problem]
	Notes   list[archive.Problem] // a plain note has only a Reason
	Actions list[archive.Action]
}

// A list keeps its first items and counts the rest.
type list[T any] struct {
	Items []T
	Count int
}

func (l *list[T]) add(item T) {
	l.Count++
	if l.Count <= maxListItems {
		l.Items = append(l.Items, item)
	}
}

// Omitted counts the items that were not kept.
func (l list[T]) Omitted() int { return l.Count - len(l.Items) }

func newCard(page *archive.Page) *card {
	c := &card{
		pageID: page.ID, fullURL: page.URL,
		URL: clip(page.URL), FinalURL: clip(page.FinalURL), Title: clip(page.Title),
		Outcome: page.Outcome, Reason: clip(page.Reason), Route: clip(page.Route), RouteReason: clip(page.RouteReason),
		Time: page.Time, Seconds: page.Seconds, Status: page.Status, MIME: clip(page.MIME), Resources: len(page.Resources),
		Verified: page.Verified, Unchanged: page.Unchanged, Advice: AdviceOn(page),
	}
	for _, resource := range page.Resources {
		if resource.Shared {
			c.Shared++
		}
	}
	for _, note := range page.Notes {
		c.Notes.add(archive.Problem{Reason: clip(note)})
	}
	for _, p := range page.Problems {
		shown := archive.Problem{URL: clip(p.URL), Method: clip(p.Method), Type: clip(p.Type), Reason: clip(p.Reason), Mended: p.Mended}
		if shown.Reason == "" {
			shown.Reason = clip(string(p.Cause))
		}
		switch {
		case p.Gap:
			c.Gaps.add(shown)
		case !p.Mended.IsZero():
			c.Mends.add(shown)
		case p.Guess:
			c.Guesses.add(shown)
		default:
			c.Notes.add(shown)
		}
	}
	for _, a := range page.Actions {
		c.Actions.add(archive.Action{Behavior: clip(a.Behavior), Verb: clip(a.Verb), Target: clip(a.Target), Result: clip(a.Result)})
	}
	return c
}

// IsFile reports whether the capture is of something other than a web page.
func (c *card) IsFile() bool { return c.MIME != "" && !strings.Contains(c.MIME, "html") }

// Placeholder returns the word that stands where there is no thumbnail.
func (c *card) Placeholder() string {
	mediaType, _, _ := strings.Cut(c.MIME, ";")
	mainType, subtype, _ := strings.Cut(mediaType, "/")
	switch {
	case !c.Outcome.HasPage():
		return "No page"
	case !c.IsFile():
		return "Web page"
	case subtype == "pdf" || subtype == "zip":
		return subtype
	case mainType == "image" || mainType == "video" || mainType == "audio" || mainType == "text":
		return mainType
	default:
		return "File"
	}
}

func clip(s string) string {
	if len(s) <= maxTextBytes {
		return s
	}
	return strings.ToValidUTF8(s[:maxTextBytes], "") + "…"
}
