package variants

import (
	"github.com/copal-archive/copal/internal/net/formurl"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Level says how much the links to a URL suggest that it is a variant. The numbers are stored.
type Level int

// The levels.
const (
	Content   Level = iota // a seed, in a sitemap, or with an ordinary link and at most one parameter: it is never cut
	Plain                  // it has an ordinary link, and several parameters
	Derived                // it is made from the URL of the page that links to it
	Weak                   // only pages that are not to be indexed, and variants, link to it
	OnVariant              // only variants do
)

// A Link is the best that can be said for a URL, from all the links to it.
type Link struct {
	Level    Level
	NoFollow bool
}

// Merge returns what holds for a URL that has both links.
func (l Link) Merge(other Link) Link {
	return Link{Level: min(l.Level, other.Level), NoFollow: l.NoFollow && other.NoFollow}
}

// A Source is the page that has a link.
type Source struct {
	address address
	host    string
	least   Level // of its links
}

// NewSource returns the source of the links on the page at u.
func NewSource(u *weburl.URL, v Verdict) *Source {
	source := &Source{address: addressOf(u), host: u.Host}
	if v.IsVariant {
		source.least = OnVariant
	} else if v.IsWeak {
		source.least = Weak
	}
	return source
}

// Classify returns the level of a link to u, which is on h, and learns from it.
func (h *Host) Classify(u *weburl.URL, from *Source) Level {
	a := addressOf(u)
	if formurl.IsLink(u) { // its URL says nothing of what it asks for
		return from.least
	}
	d, isDerived := derive(a, from.address)
	isDerived = isDerived && u.Host == from.host
	if isDerived && (from.least == Content || len(a.parameters) > 0) { // a variant's link back to its article is no view of the variant
		h.learn(d, from.least == Content)
	}
	switch {
	case from.least > Content:
		return from.least
	case isDerived:
		return Derived
	case len(a.parameters) > 1:
		return Plain
	}
	return Content
}
