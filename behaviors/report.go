package behaviors

import (
	"hash/crc32"
	"net/http"
	"slices"

	"github.com/copal-archive/copal/browser"
)

const maxActions = 5000

// A Report says what the behaviors did on a page, and what they came across.
type Report struct {
	Actions  []Action
	Limits   []string           // why something that a reader could reach was left
	Links    []string           // where controls would have led
	Onward   []string           // where the page tried to navigate by itself
	Glimpses []browser.Document // snapshots: the links and media that the page showed at any time, and the text that controls showed

	posts []uint32 // a checksum of each form that the page tried to send
}

// An Action is something that a behavior did, or declined to do.
type Action struct {
	Behavior string `json:"behavior"`
	Verb     string `json:"verb"`
	Target   string `json:"target"`
	Result   string `json:"result"`
	Control  string `json:"control,omitempty"` // the id by which a replay finds the control again
}

// Report returns what has happened so far.
func (s *Session) Report() Report {
	s.collectEvents()
	return s.report
}

// log adds an action, unless it says no more than the last one.
func (s *Session) log(action Action) {
	actions := s.report.Actions
	if len(actions) < maxActions && (len(actions) == 0 || action.Verb != "scroll" || actions[len(actions)-1] != action) {
		s.report.Actions = append(actions, action)
	}
}

func (s *Session) limit(reason string) {
	if !slices.Contains(s.report.Limits, reason) {
		s.report.Limits = append(s.report.Limits, reason)
	}
}

// collectEvents records the tab's page events, and returns how many new links they gave.
func (s *Session) collectEvents() (links int) {
	for _, event := range s.tab.PageEvents() {
		switch {
		case event.Kind == browser.Dialog:
			s.log(Action{Behavior: "dialog", Verb: "answer", Target: event.Text})
		case event.Kind == browser.Navigation && event.Method != http.MethodGet:
			s.log(Action{Behavior: "explore", Verb: "refuse", Target: event.URL, Result: "the form was not sent from this page"})
			if post := crc32.ChecksumIEEE([]byte(event.URL + event.Body)); !slices.Contains(s.report.posts, post) {
				s.report.posts = append(s.report.posts, post)
				s.attribution.note(event.URL + event.Body)
				links++ // forms.js has it for the crawl
			}
		case event.Kind == browser.Navigation && !s.usedControl:
			s.report.Onward = append(s.report.Onward, event.URL)
		case !slices.Contains(s.report.Links, event.URL):
			s.report.Links = append(s.report.Links, event.URL)
			s.attribution.note(event.URL)
			links++
		}
	}
	return links
}
