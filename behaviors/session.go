package behaviors

import (
	"context"
	"time"

	"github.com/copal-archive/copal/browser"
)

// An Intent says how far the requests that follow an action can be trusted to only read.
type Intent int

// The intents.
const (
	Looking  Intent = iota + 1 // scrolling, or accepting a consent notice
	Reading                    // using a control that says that it shows more, or starting a player
	Guessing                   // using a control that has no words
	Trying                     // using any other control
)

// A Network is the behaviors' view of the recorder.
type Network interface {
	// Restrain sets the write policy: from now on it blocks the requests that may change something on the site.
	Restrain(Intent)
	// Tally returns two running counts: of responses with new content, and of blocked requests.
	Tally() (newResources, blockedRequests int)
}

// A Control is what exploring is about to use.
type Control struct {
	Frame *browser.Frame
	Name  string // the same on every page that has it
	Reads bool   // it says that it shows more
	Gate  bool   // it accepts a notice, or lets a reader into the site
}

// A Supervisor is a Network that is also told of each control that exploring uses.
type Supervisor interface {
	// Refusal returns why the control is not to be used, if it is not.
	Refusal(Control) string
	// BeforeUse is called before a control of this frame is used.
	BeforeUse(context.Context, *browser.Frame)
	// AfterUse is told how many new resources the control loaded, and may return a remark for the page's record.
	AfterUse(ctx context.Context, c Control, newResources int) (remark string)
}

// A Session is the behaviors' work on one page. Its steps are for a loaded tab whose navigation is blocked.
type Session struct {
	*Set
	tab         *browser.Tab
	network     Network
	spent       map[string]time.Duration // by behavior
	acted       bool                     // something was scrolled or used
	usedControl bool                     // something was used
	report      Report
	played      map[*browser.Frame]bool // the documents whose players have been looked for while exploring
	popups      popupState
	recorded    recordedActions
	attribution attribution
}

// Begin returns the session for the page in tab.
func (s *Set) Begin(tab *browser.Tab, network Network) *Session {
	return &Session{Set: s, tab: tab, network: network, spent: map[string]time.Duration{}, played: map[*browser.Frame]bool{}}
}

// AcceptConsent accepts a consent notice, if there is one. The page may then reload.
func (s *Session) AcceptConsent(ctx context.Context) error { return s.run(ctx, nil, consent) }

// Scroll runs the curator's own behaviors, brings every part of every window and pane into view, and starts the players.
func (s *Session) Scroll(ctx context.Context) error {
	return s.run(ctx, nil, consent, customBehavior, scroll, play) // some notices come late
}

// Explore tries the page's controls, and those that they reveal.
func (s *Session) Explore(ctx context.Context) error {
	if err := s.explorePopups(ctx, nil); err != nil { // that the page has opened by itself
		return err
	}
	defer s.attribution.turnTo(nil)
	return s.run(ctx, nil, flash, explore, flash, play)
}

// Acted reports whether any behavior has done anything to the page.
func (s *Session) Acted() bool { return s.acted }
