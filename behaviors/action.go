package behaviors

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/copal-archive/copal/browser"
)

// reactionTime is how much virtual time an action's timers are given: a dwell, a hover's delay, a transition.
const reactionTime = 5 * time.Second

// A plannedAction is one thing to do to a page: see Action in input.js.
type plannedAction struct {
	Verb     string          `json:"verb"`
	Target   string          `json:"target"`
	Point    *browser.Point  `json:"point"`
	By       browser.Point   `json:"by"`
	Text     string          `json:"text"`
	Reads    bool            `json:"reads"`
	HasText  bool            `json:"hasText"`
	Gate     bool            `json:"gate"`
	Control  string          `json:"control"`
	ID       string          `json:"id"`
	Keys     []string        `json:"keys"`
	Optional bool            `json:"optional"`
	Probes   []plannedAction `json:"probes"`
}

// perform carries out an action, and waits for the page to react.
func (s *Session) perform(ctx context.Context, b behavior, frame *browser.Frame, a *plannedAction) (outcome, error) {
	s.collectEvents()
	if s.refuses(b, frame, a) {
		return outcome{Skipped: true}, nil
	}
	supervisor, supervised := s.network.(Supervisor)
	supervised = supervised && (a.Control != "" || len(a.Probes) > 0)
	if supervised {
		supervisor.BeforeUse(ctx, frame)
	}
	if len(a.Keys) > 0 || len(a.Probes) > 0 {
		s.attribution.turnTo(a.Keys)
	}
	s.acted = true
	s.setWritePolicy(b, a)
	resourcesBefore, blockedBefore := s.network.Tally()
	a, err := s.act(ctx, b, frame, a)

	o := outcome{Links: s.collectEvents()}
	o.NewResources, o.BlockedRequests = s.network.Tally()
	o.NewResources -= resourcesBefore
	o.BlockedRequests -= blockedBefore
	if o.NewResources > 0 && s.attribution.memory != nil {
		o.Novelty = s.attribution.memory.Novelty()
	}
	entry := Action{Behavior: b.name, Verb: a.Verb, Target: a.Target, Control: a.ID}
	if a.Verb != "scroll" {
		entry.Result = o.String()
	}
	if supervised && err == nil {
		remark := supervisor.AfterUse(ctx, a.control(frame), o.NewResources)
		o.Stored = remark != ""
		entry.Result = strings.Trim(entry.Result+"; "+remark, "; ")
	}
	s.log(entry)
	return o, err
}

func (a *plannedAction) control(frame *browser.Frame) Control {
	return Control{Frame: frame, Name: a.Control, Reads: a.Reads, Gate: a.Gate}
}

// refuses reports whether the supervisor refuses an action's control, and logs why.
func (s *Session) refuses(b behavior, frame *browser.Frame, a *plannedAction) bool {
	supervisor, supervised := s.network.(Supervisor)
	if !supervised || a.Control == "" {
		return false
	}
	refusal := supervisor.Refusal(a.control(frame))
	if refusal != "" {
		s.log(Action{Behavior: b.name, Verb: "refuse", Target: a.Target, Result: refusal})
	}
	return refusal != ""
}

// act gives the page an action's input and lets it settle. It returns the action or, of its probes, the one that the page reacted to.
func (s *Session) act(ctx context.Context, b behavior, frame *browser.Frame, a *plannedAction) (_ *plannedAction, err error) {
	if b.mayReload {
		s.tab.AllowNavigation()
	}
	if len(a.Probes) > 0 {
		a, err = s.probe(ctx, b, frame, a)
	} else {
		err = s.input(ctx, frame, a)
	}
	if err == nil || browser.IsRecoverable(err) {
		err = s.tab.SettleAction(ctx, reactionTime)
	}
	if err == nil && b.mayReload {
		err = s.tab.BlockNavigation(ctx)
	}
	return a, err
}

func (s *Session) probe(ctx context.Context, b behavior, frame *browser.Frame, a *plannedAction) (*plannedAction, error) {
	refused := make([]bool, len(a.Probes))
	for i := range a.Probes {
		refused[i] = s.refuses(b, frame, &a.Probes[i])
	}
	reacted := -1
	err := frame.Call(ctx, &reacted, "probe", refused)
	if err == nil {
		s.attribution.afterProbes(a.Probes, refused, reacted)
	}
	if reacted >= 0 && reacted < len(a.Probes) {
		return &a.Probes[reacted], err
	}
	return a, err
}

// setWritePolicy keeps a control's write policy while scrolling after it, since it may send its request late.
func (s *Session) setWritePolicy(b behavior, a *plannedAction) {
	switch {
	case b == explore && a.Verb != "scroll", b == flash:
		s.usedControl = true
		s.network.Restrain(a.intent())
	case b == play:
		s.network.Restrain(Reading)
	case !s.usedControl:
		s.network.Restrain(Looking)
	}
}

func (a *plannedAction) intent() Intent {
	switch {
	case a.Reads:
		return Reading
	case a.HasText:
		return Trying
	}
	return Guessing
}

func (s *Session) input(ctx context.Context, frame *browser.Frame, a *plannedAction) error {
	if a.Point == nil { // no real event can do it, so the script does
		return frame.Call(ctx, nil, "perform")
	}
	switch a.Verb {
	case "hover":
		return frame.Hover(ctx, *a.Point)
	case "wheel":
		return frame.Wheel(ctx, *a.Point, a.By)
	case "drag":
		return frame.Drag(ctx, *a.Point, a.By)
	case "type":
		if err := frame.Click(ctx, *a.Point); err != nil {
			return err
		}
		return frame.Type(ctx, a.Text)
	case "doubleclick":
		return frame.DoubleClick(ctx, *a.Point)
	case "press":
		return frame.Type(ctx, browser.ArrowRight)
	case "escape":
		if err := frame.Hover(ctx, *a.Point); err != nil {
			return err
		}
		return frame.Type(ctx, "\x1b")
	}
	err := frame.Click(ctx, *a.Point)
	if frame.Main() || err != nil && !browser.IsRecoverable(err) {
		return err
	}
	return frame.Call(ctx, nil, "perform") // if something in the page above took the click
}

func (o outcome) String() string {
	var parts []string
	if o.NewResources > 0 {
		parts = append(parts, fmt.Sprintf("new resources: %d", o.NewResources))
	}
	if o.Links > 0 {
		parts = append(parts, fmt.Sprintf("new links: %d", o.Links))
	}
	if o.BlockedRequests > 0 {
		parts = append(parts, fmt.Sprintf("requests held back: %d", o.BlockedRequests))
	}
	return strings.Join(parts, "; ")
}
