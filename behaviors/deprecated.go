package behaviors

import "context"

// Unveil is the former name of AcceptConsent.
//
// Deprecated: Use [Session.AcceptConsent].
func (s *Session) Unveil(ctx context.Context) error { return s.AcceptConsent(ctx) }

// Moved is the former name of Acted.
//
// Deprecated: Use [Session.Acted].
func (s *Session) Moved() bool { return s.Acted() }
