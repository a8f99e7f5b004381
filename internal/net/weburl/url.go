// Package weburl holds web addresses as Chrome parses and sends them. The
// browser and the classic fetcher must spell a URL alike, or it is fetched twice.
package weburl

import (
	"net"
	"net/netip"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// A URL is an absolute http, https or ftp address. It is shared freely, so never change one.
type URL struct {
	Scheme   string // "http", "https" or "ftp"
	Host     string // lower-case, punycode; IPv6 without brackets
	Port     int    // never 0
	Target   string // path and query, as sent
	Fragment string // without the "#"

	Username, Password string // percent-decoded, ready for an Authorization field
}

// String returns the URL as it is requested: with no fragment and no credentials.
func (u *URL) String() string {
	if u.Port != defaultPort(u.Scheme) && !strings.Contains(u.Host, ":") {
		var digits [5]byte // so that there is one allocation
		return u.Scheme + "://" + u.Host + ":" + string(strconv.AppendInt(digits[:0], int64(u.Port), 10)) + u.Target
	}
	return u.Scheme + "://" + u.Authority() + u.Target
}

// WithFragment returns the URL as it is navigated to: String and the fragment.
func (u *URL) WithFragment() string {
	if u.Fragment == "" {
		return u.String()
	}
	return u.String() + "#" + u.Fragment
}

// HasRoute reports whether the fragment names a view of a single-page application, as "#/inbox" and "#!inbox" do.
func (u *URL) HasRoute() bool {
	return strings.HasPrefix(u.Fragment, "/") || strings.HasPrefix(u.Fragment, "!")
}

// WithRoute returns what tells one seed from another: String, and the fragment if that is a route.
func (u *URL) WithRoute() string {
	if u.HasRoute() {
		return u.WithFragment()
	}
	return u.String()
}

// Authority returns host[:port] as in a Host field.
func (u *URL) Authority() string {
	switch {
	case u.Port != defaultPort(u.Scheme):
		return u.Address()
	case strings.Contains(u.Host, ":"):
		return "[" + u.Host + "]"
	default:
		return u.Host
	}
}

// Address returns the host:port to dial.
func (u *URL) Address() string { return net.JoinHostPort(u.Host, strconv.Itoa(u.Port)) }

// Origin returns scheme://host[:port].
func (u *URL) Origin() string { return u.Scheme + "://" + u.Authority() }

// SameOrigin reports whether both have one Origin.
func (u *URL) SameOrigin(other *URL) bool {
	return u.Scheme == other.Scheme && u.Host == other.Host && u.Port == other.Port
}

// Path returns the target up to its query.
func (u *URL) Path() string {
	p, _, _ := strings.Cut(u.Target, "?")
	return p
}

// Query returns the target after its "?".
func (u *URL) Query() string {
	_, query, _ := strings.Cut(u.Target, "?")
	return query
}

// Ext returns the lower-cased extension of the path, with its dot, or "".
// Path parameters, as in "a.pdf;jsessionid=1", are no part of it.
func (u *URL) Ext() string {
	_, name := path.Split(u.Path())
	name, _, _ = strings.Cut(name, ";")
	return strings.ToLower(path.Ext(name))
}

// Site returns the registrable domain, or the host if it has none.
func (u *URL) Site() string {
	if _, err := netip.ParseAddr(u.Host); err == nil {
		return u.Host
	}
	host := strings.TrimSuffix(u.Host, ".")
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}

func defaultPort(scheme string) int {
	switch scheme {
	case "https":
		return 443
	case "ftp":
		return 21
	}
	return 80
}

// IsFTP reports whether the URL is one that no browser loads any more.
func (u *URL) IsFTP() bool { return u.Scheme == "ftp" }
