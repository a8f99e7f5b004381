// Package sideeffect tells the requests that may change something on a site from those that only read.
//
// Judge goes by a request alone. Evidence also knows what the site has shown: the tokens in its
// forms and cookies, the markup of its links, and which parameters choose among its pages.
// docs/logins.md and docs/behaviors.md state what is done with each verdict.
package sideeffect

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Verdict is what a request seems to do.
type Verdict int

// The verdicts, from the safest.
const (
	Reads     Verdict = iota
	Unclear           // nothing says whether it reads or changes
	MayChange         // it has a token, or a verb such as "create", which requests that read have too
	Changes
)

// A Judgement is a verdict and, unless that is Reads, the reason for it.
type Judgement struct {
	Verdict Verdict
	Reason  string
}

func judgef(verdict Verdict, format string, args ...any) Judgement {
	return Judgement{verdict, fmt.Sprintf(format, args...)}
}

// A Request is what is judged. Body need be no more than the first MaxBody bytes.
type Request struct {
	Method string
	URL    *weburl.URL
	Body   []byte
}

// MaxBody is how much of a body is looked at.
const MaxBody = 256 << 10

// Judge goes by r's method and words. A GET reads unless its URL is a command.
func Judge(r Request) Judgement {
	switch r.Method {
	case http.MethodOptions:
		return Judgement{}
	case http.MethodGet, http.MethodHead:
		if word := commandIn(r.URL); word != "" {
			return judgef(Changes, "its URL says %q", word)
		}
		return Judgement{}
	case http.MethodPost:
		return judgePost(r)
	}
	return judgef(Changes, "it is a %s", r.Method)
}

// Endpoint names what a POST asks for, without the values that it asks with.
func Endpoint(r Request) string {
	var names []string
	for _, p := range parameters(r) {
		names = append(names, p.name)
		if p.isAction() {
			names = append(names, p.value)
		}
	}
	slices.Sort(names)
	return r.URL.Origin() + r.URL.Path() + " " + strings.Join(slices.Compact(names), " ")
}

// IsAboutConsent reports whether r seems to tell a site of the answer to its consent notice.
func IsAboutConsent(r Request) bool {
	text := strings.ToLower(r.URL.String() + " " + string(r.Body))
	for word := range consentWords {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// RenewsSession reports whether r seems to be how a page keeps its reader logged in.
func RenewsSession(r Request) bool {
	named := words(r.URL.Path())
	return r.Method != http.MethodDelete && named.has(sessionWords) && !named.has(logoutWords, commandWords)
}

// IsHeartbeat reports whether r only tells a site that its page is still open.
func IsHeartbeat(r Request) bool {
	return slices.ContainsFunc(operationNames(r, parameters(r)), func(name phrase) bool { return name.has(heartbeatWords) })
}

// AsksForMore reports whether r has a paging parameter.
func AsksForMore(r Request) bool { return slices.ContainsFunc(parameters(r), parameter.isPaging) }
