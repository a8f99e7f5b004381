package guard

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/yield"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// The facts about a control, which its name follows.
const (
	preferenceFact = "preference " // it changes a stored preference
	commandFact    = "command "    // all that it does is to send a command, which is held back
)

// A Supervisor stands between the behaviors and the Guard. It follows what exploring stores in the
// browser, so that none of it reaches later pages. It implements behaviors.Network and behaviors.Supervisor.
type Supervisor struct {
	*Guard
	Yield     *yield.Counter
	Recording *recorder.Recording
	Tab       *browser.Tab
	Page      *weburl.URL
	Known     []string // facts about the site
	Learned   []string

	lasting    *cookies.Jar // as before the first control, with renewals and a gate's; nil until then
	held       []*http.Cookie
	settings   map[string]string // in the localStorage of the present control's frame
	exchanges  int               // before the present control
	passedGate bool
}

// Tally implements behaviors.Network.
func (s *Supervisor) Tally() (newResources, refusals int) {
	newResources, added := s.Yield.Count()
	return newResources, s.EndAction(added > 0)
}

// Refusal implements behaviors.Supervisor.
func (s *Supervisor) Refusal(c behaviors.Control) string {
	if slices.Contains(s.Known, preferenceFact+c.Name) && !c.Gate {
		return "it changes a stored preference, and was tried on an earlier page"
	}
	if fact := commandFact + c.Name; slices.Contains(s.Known, fact) || slices.Contains(s.Learned, fact) {
		return "it sends a command, which was held back when it was tried"
	}
	if !c.Reads && s.hasLoggedInSocket() {
		return "the page is logged in over a WebSocket, whose messages cannot be judged"
	}
	return ""
}

// BeforeUse implements behaviors.Supervisor.
func (s *Supervisor) BeforeUse(ctx context.Context, frame *browser.Frame) {
	if s.lasting == nil {
		s.held, _ = s.Tab.Cookies(ctx) // a tab that fails here fails its next step too
		s.lasting = cookies.New(s.held)
	}
	s.settings, _ = frame.Settings(ctx) // a sandboxed frame has none
	s.exchanges = s.Yield.Counted()
}

// AfterUse implements behaviors.Supervisor.
func (s *Supervisor) AfterUse(ctx context.Context, c behaviors.Control, newResources int) (remark string) {
	if s.hasOnlySentCommand(c) {
		s.Learned = append(s.Learned, commandFact+c.Name)
	}
	now, err := s.Tab.Cookies(ctx)
	if err != nil {
		return ""
	}
	before := s.held
	renewed, set := splitChanges(before, now)
	s.held = now
	s.lasting.Apply(renewed)

	stored := map[string]string{}
	for _, cookie := range set {
		stored[cookie.Name] = cookie.Value
	}
	settings, _ := c.Frame.Settings(ctx)
	for key, value := range settings {
		if s.settings[key] != value {
			stored[key] = value
		}
	}
	switch {
	case c.Gate && !s.passedGate && len(set) > 0:
		s.passedGate = true
		s.lasting.Apply(set)
		return "its cookies are kept for later pages"
	case c.Reads:
		return ""
	case s.isPreference(stored, newResources):
	case !s.hasSwitched():
		return ""
	case newResources > 1: // such as a viewer that asks for a picture and, in the page's language, its caption
		s.undo(ctx, set, before)
		return ""
	}
	if fact := preferenceFact + c.Name; c.Name != "" && !slices.Contains(s.Learned, fact) {
		s.Learned = append(s.Learned, fact)
	}
	s.undo(ctx, set, before)
	return "it changes a stored preference"
}

// isPreference reports whether what a control has stored is a reader's choice.
func (s *Supervisor) isPreference(stored map[string]string, newResources int) bool {
	for name, value := range stored {
		if sideeffect.IsSessionValue(value) || strings.Count(value, ".") > 2 { // a visitor's id, or a counter of analytics
			continue
		}
		isChosen := func(x *recorder.Exchange) bool { return sideeffect.IsChosenBy(value, x.Request.URL) }
		repeatsRequest := slices.ContainsFunc(s.Recording.Exchanges(s.exchanges), isChosen) && newResources <= 1
		if sideeffect.IsPreferenceName(name) || newResources == 0 && isWord(value) || repeatsRequest {
			return true
		}
	}
	return false
}

func isWord(value string) bool {
	const longest = 20
	return value != "" && len(value) <= longest && !strings.ContainsAny(value, "0123456789")
}

// undo gives the tab back the cookies that a preference has replaced, so that the rest of this page is not changed either.
func (s *Supervisor) undo(ctx context.Context, set, before []*http.Cookie) {
	var restored []*http.Cookie
	for _, cookie := range set {
		old := findCookie(before, cookie)
		if old == nil {
			old = &http.Cookie{Name: cookie.Name, Domain: cookie.Domain, Path: cookie.Path, Secure: cookie.Secure, MaxAge: -1}
		}
		restored = append(restored, old)
	}
	if len(restored) > 0 {
		s.Tab.SetCookies(ctx, restored)
		s.held, _ = s.Tab.Cookies(ctx)
	}
}

func (s *Supervisor) hasLoggedInSocket() bool {
	if s.anonymous || !s.isLoggedIn(s.Page) {
		return false
	}
	return slices.ContainsFunc(s.Recording.Exchanges(0), func(x *recorder.Exchange) bool {
		state := x.State()
		return state.Kind == recorder.Socket && state.Failure == nil && s.mustJudge(x.Request.URL)
	})
}

// LastingCookies returns those of the tab that are to outlast it.
func (s *Supervisor) LastingCookies(ctx context.Context) ([]*http.Cookie, error) {
	now, err := s.Tab.Cookies(ctx)
	if err != nil {
		return nil, err
	}
	if s.lasting != nil {
		renewed, _ := splitChanges(s.held, now)
		s.lasting.Apply(renewed)
		now = s.lasting.All()
	}
	return now, nil
}
