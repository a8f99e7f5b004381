package recorder

import (
	"errors"
	"io"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

// A Fault is why an exchange did not end with a whole response.
type Fault struct {
	Cause       archive.Cause
	Reason      string
	Intended    bool // a rule asked for it, or the response had no end: nothing is missing
	Gone        bool // the server is not there for any visitor
	Passing     bool // another try may work
	WrongScheme bool // the host is there, but does not speak this scheme

	truncated string // for WARC-Truncated
}

func (f *Fault) Error() string { return f.Reason }

// faultOf classifies the error that ended x. The caller holds visit.mu.
func (x *Exchange) faultOf(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	if _, ok := errors.AsType[*httpclient.RefusedError](err); ok {
		return &Fault{Cause: archive.Refused, Reason: err.Error(), Gone: true}
	}
	if errors.Is(err, httpclient.ErrUntrusted) {
		return &Fault{Cause: archive.Refused, Reason: err.Error()}
	}
	fault := &Fault{Cause: archive.Broken, Reason: httpclient.Explain(err), Gone: httpclient.Gone(err)}
	if x.head == nil {
		fault.Cause = archive.Unanswered
	}
	fault.WrongScheme = httpclient.WrongScheme(err)
	fault.Passing = !fault.Gone && !errors.Is(err, httpclient.ErrConnectTimeout)
	return fault
}

// truncation returns the WARC-Truncated value for a body that ended with err.
func truncation(err error) string {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.truncated
	}
	if err != nil {
		return "disconnect"
	}
	return ""
}

// A bombWatch lays a decompression bomb to its exchange's charge, whoever reads it.
type bombWatch struct {
	body     io.Reader
	exchange *Exchange
}

func (b bombWatch) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	if errors.Is(err, http1.ErrBomb) {
		b.exchange.update(func() { b.exchange.fault = &Fault{Cause: archive.Broken, Reason: err.Error()} })
	}
	return n, err
}
