// Package scope decides which links belong to a seed's crawl.
package scope

import (
	"fmt"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Kind says how far a crawl reaches from a seed.
type Kind string

// The kinds of scope, from narrow to wide.
const (
	Page       Kind = "page"       // the seed alone
	Prefix     Kind = "prefix"     // the seed's directory and all below it
	Host       Kind = "host"       // the seed's host
	Subdomains Kind = "subdomains" // the seed's host and all hosts below it, on any port
	Domain     Kind = "domain"     // the seed's registrable domain, with all its subdomains and ports
	Any        Kind = "any"        // the whole web
)

// ParseKind returns the kind with the given name.
func ParseKind(name string) (Kind, error) {
	switch kind := Kind(name); kind {
	case Page, Prefix, Host, Subdomains, Domain, Any:
		return kind, nil
	}
	return "", fmt.Errorf("there is no scope %q: use page, prefix, host, subdomains, domain or any", name)
}

// A Scope is the part of the web that a seed opens. Seeds that open the same
// part have equal scopes. The frontier stores the text, as in
// "prefix example.com/docs/", so its form must stay readable.
type Scope string

// Of returns the scope of the given kind around a seed.
func Of(kind Kind, seed *weburl.URL) Scope {
	switch kind {
	case Prefix:
		path := seed.Path()
		return join(kind, HostOf(seed)+path[:strings.LastIndexByte(path, '/')+1])
	case Host:
		return join(kind, HostOf(seed))
	case Subdomains:
		return join(kind, withoutWWW(seed.Host))
	case Domain:
		return join(kind, seed.Site())
	default:
		return Scope(kind)
	}
}

func join(kind Kind, root string) Scope { return Scope(string(kind) + " " + root) }

func (s Scope) split() (kind Kind, root string) {
	name, root, _ := strings.Cut(string(s[:len(s)-len(s.overridesLine())]), " ")
	return Kind(name), root
}

// Admits reports whether a link is to be followed.
func (s Scope) Admits(link *weburl.URL) bool {
	switch kind, root := s.split(); kind {
	case Prefix:
		return strings.HasPrefix(HostOf(link)+link.Path(), root)
	case Host:
		return HostOf(link) == root
	case Subdomains:
		return link.Host == root || strings.HasSuffix(link.Host, "."+root)
	case Domain:
		return link.Site() == root
	default:
		return kind == Any
	}
}

// Redirected returns the scope of a seed that led to final. The scope moves
// along to the seed's https form, whatever its port, and from /docs to /docs/,
// which shows that the seed named a directory. A redirect to another site does not widen it.
func (s Scope) Redirected(seed, final *weburl.URL) Scope {
	upgraded := seed.Scheme == "http" && final.Scheme == "https" && withoutWWW(seed.Host) == withoutWWW(final.Host)
	if !upgraded && HostOf(seed) != HostOf(final) {
		return s
	}
	moved := *final
	if final.Path() != seed.Path()+"/" {
		moved.Target = seed.Target
	}
	kind, _ := s.split()
	return Of(kind, &moved) + s.overridesLine()
}

// HostOf names the host of u so that its http, https and www forms are one. A port that is not the default is kept.
func HostOf(u *weburl.URL) string { return withoutWWW(u.Authority()) }

func withoutWWW(host string) string { return strings.TrimPrefix(host, "www.") }
