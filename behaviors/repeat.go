package behaviors

import (
	"context"

	"github.com/copal-archive/copal/browser"
)

// recordedActions is what an earlier session did on the page.
type recordedActions struct {
	controls []string // the ids of those that it used, in order
	finished bool
	skipped  bool // it left shared controls to other pages, and may have used none
}

// Repeat has Explore begin with the controls that an earlier Report of the page lists, in their order.
// If that session was finished and every one of them is found again, Explore tries no others.
func (s *Session) Repeat(actions []Action, finished bool) {
	s.recorded = recordedActions{controls: []string{}, finished: finished && len(actions) < maxActions}
	for _, action := range actions {
		s.recorded.skipped = s.recorded.skipped || action.Verb == skipShared
		if action.Control != "" {
			s.recorded.controls = append(s.recorded.controls, action.Control)
		}
	}
}

// sendRecorded tells a document, once, which controls to use.
func (s *Session) sendRecorded(ctx context.Context, frame *browser.Frame, p *progress) error {
	if len(s.recorded.controls) == 0 && !s.recorded.skipped || p.hasRecorded {
		return nil
	}
	p.hasRecorded = true
	return frame.Call(ctx, nil, "setRecorded", s.recorded.controls, s.recorded.finished)
}
