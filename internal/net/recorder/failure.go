package recorder

import (
	"errors"
	"io"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

// A Failure is why an exchange did not end with a whole response.
type Failure struct {
	Cause       archive.Cause
	Reason      string
	Deliberate  bool // a rule asked for it, or the response had no end: nothing is missing
	HostDown    bool // the server is not there for any visitor
	Transient   bool // another try may work
	WrongScheme bool // the host is there, but does not speak this scheme
	Private     bool // the guard has refused its address

	truncated string // for WARC-Truncated
}

func (f *Failure) Error() string { return f.Reason }

// failureOf classifies the error that ended x. The caller holds recording.mu.
func (x *Exchange) failureOf(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if refusal, ok := errors.AsType[*httpclient.RefusedError](err); ok {
		return &Failure{Cause: archive.Refused, Reason: err.Error(), HostDown: true, Private: !refusal.Own}
	}
	if errors.Is(err, httpclient.ErrUntrusted) {
		return &Failure{Cause: archive.Refused, Reason: err.Error()}
	}
	failure := &Failure{Cause: archive.Broken, Reason: httpclient.Explain(err), HostDown: httpclient.IsHostDown(err)}
	if x.response == nil {
		failure.Cause = archive.Unanswered
	}
	failure.WrongScheme = httpclient.IsWrongScheme(err)
	failure.Transient = !failure.HostDown && !errors.Is(err, httpclient.ErrConnectTimeout)
	return failure
}

// truncation returns the WARC-Truncated value for a body that ended with err.
func truncation(err error) string {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.truncated
	}
	if err != nil {
		return "disconnect"
	}
	return ""
}

// A bombDetector marks an exchange as failed if its body is a decompression bomb, whoever reads it.
type bombDetector struct {
	body     io.Reader
	exchange *Exchange
}

func (b bombDetector) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	if errors.Is(err, http1.ErrBomb) {
		b.exchange.update(func() { b.exchange.failure = &Failure{Cause: archive.Broken, Reason: err.Error()} })
	}
	return n, err
}
