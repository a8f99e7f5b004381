package guard

import (
	"io"
	"net/http"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// hasOnlySentCommand reports whether the present control has had a request held back, and has loaded only what shows its failure.
// The control must be named for the command, since a page may report every click in a request that is held back.
func (s *Supervisor) hasOnlySentCommand(c behaviors.Control) (sent bool) {
	if c.Reads || c.Gate {
		return false
	}
	for _, x := range s.Recording.Exchanges(s.exchanges) {
		switch state := x.State(); {
		case state.Own, state.Response != nil && state.Response.Status == http.StatusNotFound:
		case state.Decision.HoldBack:
			sent = sent || s.isCostless(x.Request) && sideeffect.IsNamedFor(c.Name, withBody(x.Request))
		case state.Kind == recorder.Script, state.Kind == recorder.Style, state.Kind == recorder.Font, state.Shared:
		default:
			return false
		}
	}
	return sent
}

func withBody(sent *httpclient.Request) sideeffect.Request {
	body, _ := io.ReadAll(io.LimitReader(sent.BodyReader(), sideeffect.MaxBody)) // what cannot be read cannot be sent
	return sideeffect.Request{Method: sent.Method, URL: sent.URL, Body: body}
}
