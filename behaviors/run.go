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

// A behavior is a page function that is called for a turn until it has no move left.
type behavior struct {
	name, function string
	mayReload      bool // the page may navigate in answer to a move
}

var (
	consent = behavior{name: "consent", function: "nextConsent", mayReload: true}
	scroll  = behavior{name: "scroll", function: "nextScroll"}
	play    = behavior{name: "play", function: "nextPlay"}
	flash   = behavior{name: "flash", function: "nextFlash"}
	explore = behavior{name: "explore", function: "nextExploration"}
)

// A turn is what a behavior's function returns: see Turn in input.js.
type turn struct {
	Move    *move            `json:"move"`
	Log     []Action         `json:"log"`
	Limits  []string         `json:"limits"`
	Glimpse browser.Document `json:"glimpse"`
}

// An outcome is what came of a document's last move.
type outcome struct {
	Gains    int  `json:"gains"`
	Refusals int  `json:"refusals"`
	Links    int  `json:"links"`
	Skipped  bool `json:"skipped"` // the move was not made
}

// frameShare is how many moves a frame gets before the page itself has had its own.
const frameShare = 40

// progress is how far one behavior has got in one document.
type progress struct {
	moves int
	done  bool
	last  outcome
}

func (s *Session) run(ctx context.Context, behaviors ...behavior) error {
	for _, b := range behaviors {
		if !s.enabled[b.name] {
			continue
		}
		began := time.Now()
		err := s.runOne(ctx, b, began.Add(s.options.Timeout-s.spent[b.name]))
		if s.spent[b.name] += time.Since(began); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) runOne(ctx context.Context, b behavior, deadline time.Time) error {
	const maxReloads = 3 // a notice that comes back every time
	s.takeIncidents()
	s.tab.ClosePopups(ctx)
	frames := map[*browser.Frame]*progress{}
	for moves := 0; !b.mayReload || moves < maxReloads; {
		frame := s.nextFrame(frames)
		if frame == nil {
			return nil
		}
		p := frames[frame]
		m, err := s.ask(ctx, b, frame, p.last)
		if err != nil && !browser.Passing(err) {
			return err
		}
		if p.done, p.last = m == nil, (outcome{}); p.done {
			continue
		}
		if time.Now().After(deadline) {
			if !m.Optional {
				s.limit(fmt.Sprintf("the %s behavior's %v ran out (--behavior-timeout raises it)", b.name, s.options.Timeout))
			}
			return nil
		}
		moves, p.moves = moves+1, p.moves+1
		if p.last, err = s.make(ctx, b, frame, m); err != nil {
			return err
		}
		for other, q := range frames { // a frame may have told its page to show more
			q.done = q.done && (!other.Main() || p.last.Gains == 0)
		}
	}
	return nil
}

// ask returns the next move in frame, or nil.
func (s *Session) ask(ctx context.Context, b behavior, frame *browser.Frame, last outcome) (*move, error) {
	var t turn
	if err := frame.Call(ctx, &t, b.function, last); err != nil {
		if _, failed := err.(*browser.ScriptError); failed && frame.Main() { //nolint:errorlint // Call does not wrap it
			s.limit(fmt.Sprintf("the %s behavior failed on this page: %.200s", b.name, err))
		}
		return nil, err
	}
	for _, action := range t.Log {
		action.Behavior = b.name
		s.log(action)
	}
	for _, reason := range t.Limits {
		s.limit(reason)
	}
	if t.Glimpse.HTML != "" {
		s.report.Glimpses = append(s.report.Glimpses, t.Glimpse)
	}
	return t.Move, nil
}

// nextFrame prefers the newest document, which the page's next move may remove.
func (s *Session) nextFrame(frames map[*browser.Frame]*progress) (next *browser.Frame) {
	for _, frame := range slices.Backward(s.tab.Frames()) {
		if frames[frame] == nil {
			frames[frame] = &progress{done: frame.InPopup() || !frame.Main() && isAdvertisement(frame)}
		}
		switch p := frames[frame]; {
		case p.done:
		case frame.Main() || p.moves < frameShare:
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
