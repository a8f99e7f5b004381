package recorder

import (
	"regexp"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
)

// A Decision says whether a request is sent, and in whose name. The zero value sends it as it is.
type Decision struct {
	HoldBack  bool
	Anonymous bool   // it goes without cookies or credentials, and the cookies that it is given are dropped
	Reason    string // for either
	Pattern   string // that the operator can allow, if the login is the reason
}

func (d Decision) failure() *Failure {
	return &Failure{Cause: archive.Refused, Reason: d.Reason, Deliberate: true}
}

var credentialName = regexp.MustCompile(`(?i)^cookie$|auth|token|api-?key|secret|session|nonce|[cx]srf`)

// IsCredential reports whether a header field of this name says who is asking.
func IsCredential(name string) bool { return credentialName.MatchString(name) }

func isCredential(f http1.Field) bool { return IsCredential(f.Name) }

func withoutCredentials(h http1.Header) http1.Header {
	return slices.DeleteFunc(slices.Clone(h), isCredential)
}

// HasCredentials reports whether the operator's own header fields include one that logs in.
func (c *ClientHeaders) HasCredentials() bool { return slices.ContainsFunc(c.Extra, isCredential) }

// isAnonymous reports whether x shows what an anonymous visitor gets, which other pages must not share.
func (x *Exchange) isAnonymous() bool { return x.decision.Anonymous || x.recording.page.Anonymous }

// cookiesOf returns the cookies of a response that its visitor is to keep.
func (x *Exchange) cookiesOf(header http1.Header) []string {
	if x.decision.Anonymous {
		return nil
	}
	return header.Values("Set-Cookie")
}
