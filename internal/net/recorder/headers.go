package recorder

import (
	"net/netip"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// ClientHeaders say how Copal presents itself, through Chrome and without it alike.
type ClientHeaders struct {
	UserAgent      string
	AcceptLanguage string
	Hints          http1.Header // the sec-ch-ua fields that fit UserAgent; none if it is not Chrome's
	Extra          http1.Header // the operator's own
}

type fetchStyle struct{ accept, mode, destination string }

// fetchStyles is how Chrome asks for each kind.
var fetchStyles = map[Kind]fetchStyle{
	Document: {"text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8," +
		"application/signed-exchange;v=b3;q=0.7", "navigate", "document"},
	Style:  {"text/css,*/*;q=0.1", "no-cors", "style"},
	Script: {"*/*", "no-cors", "script"},
	Image:  {"image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8", "no-cors", "image"},
	Font:   {"*/*", "cors", "font"},
	Media:  {"*/*", "no-cors", "video"},
	File:   {"*/*", "navigate", "document"},
	Data:   {"*/*", "cors", "empty"},
}

// build returns the fields with which Chrome would ask for u, in Chrome's order.
func (c *ClientHeaders) build(u *weburl.URL, kind Kind, referer *weburl.URL, cookie string) http1.Header {
	style, secure := fetchStyles[kind], isSecureContext(u)
	h := make(http1.Header, 0, 16)
	add := func(name, value string, wanted bool) {
		if wanted && value != "" {
			h = append(h, http1.Field{Name: name, Value: value})
		}
	}
	for _, hint := range c.Hints {
		add(hint.Name, hint.Value, secure)
	}
	add("Upgrade-Insecure-Requests", "1", style.mode == "navigate")
	add("User-Agent", c.UserAgent, true)
	add("Accept", style.accept, true)
	add("Sec-Fetch-Site", relation(referer, u), secure)
	add("Sec-Fetch-Mode", style.mode, secure)
	add("Sec-Fetch-User", "?1", secure && style.mode == "navigate")
	add("Sec-Fetch-Dest", style.destination, secure)
	add("Referer", refererField(referer, u), true)
	add("Accept-Encoding", acceptedCodings(u), true)
	add("Accept-Language", c.AcceptLanguage, true)
	add("Cookie", cookie, true)
	return h
}

// imitate gives a request for u the fields of a script's own. Those that the script chose stay with their origin.
func imitate(h http1.Header, u *weburl.URL, model *httpclient.Request) http1.Header {
	for _, f := range model.Header.Without("Cookie", "Range", "If-Range", "Content-Type") {
		if u.Origin() == model.URL.Origin() || strings.EqualFold(f.Name, "Origin") {
			h = h.With(f.Name, f.Value)
		}
	}
	return h
}

// applyTo makes a request's fields the visitor's, and asks for a response that an archive can use.
func (c *ClientHeaders) applyTo(h http1.Header, u *weburl.URL, trusted bool) http1.Header {
	// A 304 would leave the archive without a body, and compressed WebSocket frames without messages.
	h = h.Without("If-None-Match", "If-Modified-Since", "Sec-WebSocket-Extensions", "Available-Dictionary")
	if h.Get("Range") == "bytes=0-" {
		h = h.Without("Range") // many servers would send just a first slice
	}
	if !strings.HasPrefix(h.Get("Accept-Encoding"), "identity") {
		h = withValue(h, "Accept-Encoding", acceptedCodings(u))
	}
	h = withValue(h, "User-Agent", c.UserAgent) // workers do not get Chrome's override
	if h.Get("Accept-Language") == "" {
		h = h.With("Accept-Language", c.AcceptLanguage)
	}
	for _, f := range c.Extra {
		switch name := strings.ToLower(f.Name); {
		case !trusted && (name == "authorization" || name == "cookie"):
		case name == "cookie" && h.Get(name) != "":
			h = h.With(name, h.Get(name)+"; "+f.Value)
		default:
			h = h.With(f.Name, f.Value)
		}
	}
	return h
}

// withValue saves a copy of the header where the field is right already, as it is in Copal's own requests.
func withValue(h http1.Header, name, value string) http1.Header {
	if h.Get(name) == value {
		return h
	}
	return h.With(name, value)
}

// acceptedCodings leaves out zstd and deflate, which replay tools cannot decode.
func acceptedCodings(u *weburl.URL) string {
	if isSecureContext(u) {
		return "gzip, br"
	}
	return "gzip"
}

func isSecureContext(u *weburl.URL) bool {
	if u.Scheme == "https" || u.Host == "localhost" {
		return true
	}
	addr, err := netip.ParseAddr(u.Host)
	return err == nil && addr.IsLoopback()
}

func relation(from, to *weburl.URL) string {
	switch {
	case from == nil:
		return "none"
	case from.SameOrigin(to):
		return "same-origin"
	case from.Site() == to.Site():
		return "same-site"
	}
	return "cross-site"
}

// refererField follows browsers' default policy, strict-origin-when-cross-origin.
func refererField(from, to *weburl.URL) string {
	switch {
	case from == nil, from.Scheme == "https" && !isSecureContext(to):
		return ""
	case from.SameOrigin(to):
		return from.String()
	}
	return from.Origin() + "/"
}
