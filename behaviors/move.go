package behaviors

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/copal-archive/copal/browser"
)

// reactionTime is how much page time a move's timers are given: a dwell, a hover's delay, a transition.
const reactionTime = 5 * time.Second

// A move is one thing to do to a page: see Move in input.js.
type move struct {
	Verb     string         `json:"verb"`
	Target   string         `json:"target"`
	Point    *browser.Point `json:"point"`
	By       browser.Point  `json:"by"`
	Text     string         `json:"text"`
	Reads    bool           `json:"reads"`
	Worded   bool           `json:"worded"`
	Gate     bool           `json:"gate"`
	Control  string         `json:"control"`
	Optional bool           `json:"optional"`
}

// make carries out a move, and waits for the page's answer.
func (s *Session) make(ctx context.Context, b behavior, frame *browser.Frame, m *move) (outcome, error) {
	s.takeIncidents()
	control := Control{Frame: frame, Name: m.Control, Reads: m.Reads, Gate: m.Gate}
	supervisor, supervised := s.network.(Supervisor)
	supervised = supervised && m.Control != ""
	if supervised {
		if refusal := supervisor.BeforeUse(ctx, control); refusal != "" {
			s.log(Action{Behavior: b.name, Verb: "refuse", Target: m.Target, Result: refusal})
			return outcome{Skipped: true}, nil
		}
	}
	s.moved = true
	s.restrain(b, m)
	gains, refusals := s.network.Tally()
	if b.mayReload {
		s.tab.Unpin()
	}
	err := s.input(ctx, frame, m)
	if err == nil || browser.Passing(err) {
		err = s.tab.SettleAction(ctx, reactionTime)
	}
	if err == nil && b.mayReload {
		err = s.tab.Pin(ctx)
	}
	s.tab.ClosePopups(ctx)

	o := outcome{Links: s.takeIncidents()}
	o.Gains, o.Refusals = s.network.Tally()
	o.Gains, o.Refusals = o.Gains-gains, o.Refusals-refusals
	action := Action{Behavior: b.name, Verb: m.Verb, Target: m.Target}
	if m.Verb != "scroll" {
		action.Result = o.String()
	}
	if supervised && err == nil {
		remark := supervisor.AfterUse(ctx, control, o.Gains)
		action.Result = strings.Trim(action.Result+"; "+remark, "; ")
	}
	s.log(action)
	return o, err
}

// restrain keeps a control's rule while scrolling after it, for it may send its request late.
func (s *Session) restrain(b behavior, m *move) {
	switch {
	case b == explore && m.Verb != "scroll", b == flash:
		s.pressed = true
		s.network.Restrain(m.intent())
	case b == play:
		s.network.Restrain(Reading)
	case !s.pressed:
		s.network.Restrain(Looking)
	}
}

func (m *move) intent() Intent {
	switch {
	case m.Reads:
		return Reading
	case m.Worded:
		return Trying
	}
	return Guessing
}

func (s *Session) input(ctx context.Context, frame *browser.Frame, m *move) error {
	if m.Point == nil { // no real event can do it, so the script does
		return frame.Call(ctx, nil, "perform")
	}
	var err error
	switch m.Verb {
	case "hover":
		return frame.Hover(ctx, *m.Point)
	case "wheel":
		return frame.Wheel(ctx, *m.Point, m.By)
	case "drag":
		return frame.Drag(ctx, *m.Point, m.By)
	case "type":
		if err = frame.Click(ctx, *m.Point); err == nil {
			err = frame.Type(ctx, m.Text)
		}
		return err
	case "doubleclick":
		return frame.DoubleClick(ctx, *m.Point)
	case "press":
		return frame.Type(ctx, browser.ArrowRight)
	case "escape":
		if err = frame.Hover(ctx, *m.Point); err == nil {
			err = frame.Type(ctx, "\x1b")
		}
		return err
	}
	if err = frame.Click(ctx, *m.Point); frame.Main() || err != nil && !browser.Passing(err) {
		return err
	}
	return frame.Call(ctx, nil, "perform") // if something in the page above took the click
}

func (o outcome) String() string {
	var parts []string
	for i, n := range []int{o.Gains, o.Links, o.Refusals} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf([]string{"new resources: %d", "new links: %d", "requests held back: %d"}[i], n))
		}
	}
	return strings.Join(parts, "; ")
}
