package behaviors

import (
	"context"

	"github.com/copal-archive/copal/browser"
)

// StandingGate returns what an entry gate asks for, if one still keeps a reader from the page in frame.
func (s *Session) StandingGate(ctx context.Context, frame *browser.Frame) (topic string, err error) {
	if frame == nil || !s.enabled[consent.name] {
		return "", nil
	}
	err = frame.Call(ctx, &topic, "standingGate")
	return topic, err
}
