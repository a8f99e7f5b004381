package guard

import (
	"net/http"

	"github.com/copal-archive/copal/internal/net/recorder"
)

// Describe is a facts.Describer. It is not sure of a request whose failure may leave a gap in the page.
func (s *Supervisor) Describe(x *recorder.Exchange) (effect string, sure bool) {
	effect = s.Yield.Describe(x)
	state := x.State()
	switch {
	case effect == "":
		return "", true
	case state.Decision.HoldBack:
		return "", s.isCostless(x.Request)
	case state.Failure != nil:
		return effect, state.Failure.Deliberate
	case state.Response == nil:
		return effect, false
	}
	return effect, state.Response.Status < http.StatusInternalServerError && state.Response.Status != http.StatusTooManyRequests
}
