package behaviors

import (
	"context"
	"fmt"
	"time"

	"github.com/copal-archive/copal/browser"
)

// A behavior is a page function that is called repeatedly until it has no action left.
type behavior struct {
	name, function string
	mayReload      bool // the page may navigate in reaction to an action
	samples        bool // its actions are guesses, so many that load nothing show that the rest would not either
}

var (
	consent = behavior{name: "consent", function: "nextConsent", mayReload: true}
	scroll  = behavior{name: "scroll", function: "nextScroll"}
	play    = behavior{name: "play", function: "nextPlay"}
	flash   = behavior{name: "flash", function: "nextFlash", samples: true}
	explore = behavior{name: "explore", function: "nextExploration", samples: true}
)

// A reply is what a behavior's function returns: see Reply in input.js.
type reply struct {
	Action   *plannedAction   `json:"action"`
	Log      []Action         `json:"log"`
	Limits   []string         `json:"limits"`
	Snapshot browser.Document `json:"snapshot"`
}

// An outcome is the result of a document's last action.
type outcome struct {
	NewResources    int  `json:"newResources"`
	BlockedRequests int  `json:"blockedRequests"`
	Links           int  `json:"links"`
	Skipped         bool `json:"skipped"` // the action was not performed
	Stored          bool `json:"stored"`  // it stored a choice of the reader's
	Novelty
}

// dryActions is how many actions in a row must have loaded nothing, for a page to be finished when its time ends.
const dryActions = 30

// sampledActions takes the place of dryActions once only unlikely controls are left.
const sampledActions = 3

// probesPerAction is how many probes count as one of those actions.
const probesPerAction = 5

// run runs behaviors in the window of popup, or in the tab's own if that is nil.
func (s *Session) run(ctx context.Context, popup *browser.Frame, behaviors ...behavior) error {
	for _, b := range behaviors {
		if !s.enabled[b.name] {
			continue
		}
		if err := s.runOne(ctx, newFrameOrder(s.tab, popup), b); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) runOne(ctx context.Context, frames *frameOrder, b behavior) error {
	const maxReloads = 3 // a notice that comes back every time
	s.collectEvents()
	sinceYield := 0
	for count := 0; !b.mayReload || count < maxReloads; {
		frame, p := frames.next()
		if frame == nil {
			return nil
		}
		began := time.Now()
		action, err := s.nextAction(ctx, b, frame, p)
		if err != nil && !browser.IsRecoverable(err) {
			return err
		}
		p.last = outcome{}
		p.done = action == nil
		p.paused = !p.done && action.Verb == "pause"
		if p.done || p.paused {
			continue
		}
		if s.spent[b.name] > s.options.Timeout {
			isDry := b.samples && sinceYield >= dryActions
			s.endByTimeout(b, action.Optional || isDry || b == explore && sinceYield >= sampledActions && frames.onlyUnlikelyLeft(ctx))
			return nil
		}
		count++
		p.actions++
		p.last, err = s.perform(ctx, b, frame, action)
		s.spent[b.name] += time.Since(began)
		if err != nil {
			return err
		}
		sinceYield += 1 + len(action.Probes)/probesPerAction
		if p.last.NewResources > 0 || p.last.Links > 0 && !action.Optional {
			sinceYield = 0
		}
		if p.last.NewResources > 0 {
			frames.resumeTop() // a frame may have told its page to show more
		}
		if err := s.afterAction(ctx, frames.popup, frame, b == explore && p.last.NewResources > 0); err != nil {
			return err
		}
	}
	return nil
}

// afterAction attends to what an action has brought and the next one may remove: players and popups.
func (s *Session) afterAction(ctx context.Context, popup, frame *browser.Frame, mayHavePlayer bool) error {
	if mayHavePlayer && s.enabled[play.name] {
		frames := newFrameOrder(s.tab, popup)
		frames.skipKnown(s.played, frame)
		if err := s.runOne(ctx, frames, play); err != nil {
			return err
		}
	}
	if !s.usedControl && popup == nil {
		return nil // popups wait until the page's own text has been taken
	}
	return s.explorePopups(ctx, popup)
}

func (s *Session) endByTimeout(b behavior, finished bool) {
	reason := fmt.Sprintf("the %s behavior's %v ran out (--behavior-timeout raises it)", b.name, s.options.Timeout)
	if finished {
		s.log(Action{Behavior: b.name, Verb: "stop", Result: reason + ", with only unlikely controls or other pages left"})
	} else {
		s.limit(reason)
	}
}

// nextAction returns the next action in frame, or nil.
func (s *Session) nextAction(ctx context.Context, b behavior, frame *browser.Frame, p *progress) (*plannedAction, error) {
	if b == explore {
		if err := s.sendRecorded(ctx, frame, p); err != nil {
			return nil, err
		}
		if err := s.sendShared(ctx, frame, p); err != nil {
			return nil, err
		}
	}
	var r reply
	if err := frame.Call(ctx, &r, b.function, p.last); err != nil {
		if _, failed := err.(*browser.ScriptError); failed && frame.Main() { //nolint:errorlint // Call does not wrap it
			s.limit(fmt.Sprintf("the %s behavior failed on this page: %.200s", b.name, err))
		}
		return nil, err
	}
	for _, action := range r.Log {
		action.Behavior = b.name
		s.log(action)
	}
	for _, reason := range r.Limits {
		s.limit(reason)
	}
	if r.Snapshot.HTML != "" || r.Snapshot.Text != "" {
		s.report.Glimpses = append(s.report.Glimpses, r.Snapshot)
	}
	if r.Snapshot.HTML != "" {
		s.attribution.note(r.Snapshot.HTML)
	}
	return r.Action, nil
}
