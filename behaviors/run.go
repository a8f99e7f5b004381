package behaviors

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A behavior is a page function that is called repeatedly until it has no action left.
type behavior struct {
	name, function string
	mayReload      bool // the page may navigate in reaction to an action
}

var (
	consent = behavior{name: "consent", function: "nextConsent", mayReload: true}
	scroll  = behavior{name: "scroll", function: "nextScroll"}
	play    = behavior{name: "play", function: "nextPlay"}
	flash   = behavior{name: "flash", function: "nextFlash"}
	explore = behavior{name: "explore", function: "nextExploration"}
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
}

// frameShare is how many actions a frame gets before the page itself has had its own.
const frameShare = 40

// progress is how far one behavior has got in one document.
type progress struct {
	actions int
	done    bool
	last    outcome
}

func (s *Session) run(ctx context.Context, behaviors ...behavior) error {
	for _, b := range behaviors {
		if !s.enabled[b.name] {
			continue
		}
		began := time.Now()
		err := s.runOne(ctx, b, began.Add(s.options.Timeout-s.spent[b.name]))
		s.spent[b.name] += time.Since(began)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) runOne(ctx context.Context, b behavior, deadline time.Time) error {
	const maxReloads = 3 // a notice that comes back every time
	s.collectEvents()
	s.tab.ClosePopups(ctx)
	frames := map[*browser.Frame]*progress{}
	for count := 0; !b.mayReload || count < maxReloads; {
		frame := s.nextFrame(frames)
		if frame == nil {
			return nil
		}
		p := frames[frame]
		action, err := s.nextAction(ctx, b, frame, p.last)
		if err != nil && !browser.IsRecoverable(err) {
			return err
		}
		p.done = action == nil
		p.last = outcome{}
		if p.done {
			continue
		}
		if time.Now().After(deadline) {
			if !action.Optional {
				s.limit(fmt.Sprintf("the %s behavior's %v ran out (--behavior-timeout raises it)", b.name, s.options.Timeout))
			}
			return nil
		}
		count++
		p.actions++
		if p.last, err = s.perform(ctx, b, frame, action); err != nil {
			return err
		}
		for other, q := range frames { // a frame may have told its page to show more
			q.done = q.done && (!other.Main() || p.last.NewResources == 0)
		}
	}
	return nil
}

// nextAction returns the next action in frame, or nil.
func (s *Session) nextAction(ctx context.Context, b behavior, frame *browser.Frame, last outcome) (*plannedAction, error) {
	var r reply
	if err := frame.Call(ctx, &r, b.function, last); err != nil {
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
	if r.Snapshot.HTML != "" {
		s.report.Glimpses = append(s.report.Glimpses, r.Snapshot)
	}
	return r.Action, nil
}

// nextFrame prefers the newest document, which the page's next action may remove.
func (s *Session) nextFrame(frames map[*browser.Frame]*progress) (next *browser.Frame) {
	for _, frame := range slices.Backward(s.tab.Frames()) {
		if frames[frame] == nil {
			frames[frame] = &progress{done: frame.InPopup() || !frame.Main() && isAdvertisement(frame)}
		}
		switch p := frames[frame]; {
		case p.done:
		case frame.Main() || p.actions < frameShare:
			return frame
		case next == nil:
			next = frame
		}
	}
	return next
}

func isAdvertisement(frame *browser.Frame) bool {
	origin, err := weburl.Parse(frame.Origin())
	return err == nil && trackers.Match(origin)
}
