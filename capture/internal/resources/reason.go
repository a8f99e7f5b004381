package resources

import (
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Need says how much a page depends on a resource.
type Need int

// The needs, from the greatest.
const (
	Required  Need = iota
	Optional       // the page is complete without it
	Guessed        // its URL was only guessed, from a string in a movie
	Unnamed        // nothing names it, so its absence is not worth a word
	Auxiliary      // it is robots.txt or the form of a search, and no part of the page
)

// A Role says what a resource is to its page.
type Role int

// The roles.
const (
	Embedded Role = iota
	LinkedFile
	Tile         // of a zoomable image
	Segment      // of a stream
	LiveManifest // asked for again, to follow a live stream
)

// A Reason is why Copal fetches something of its own accord.
type Reason struct {
	Need          Need
	Role          Role
	Kind          extract.Kind
	Referer       *weburl.URL
	InBrowserOnly bool // only a document in the browser named it

	afterRefresh bool // it is, or belongs to, a page that this one sends its reader on to
	depth        int
	encoding     string             // of the document that named it
	base         *weburl.URL        // against which a plug-in resolves
	fallback     *weburl.URL        // to try if this is not there
	like         *recorder.Exchange // the player's request, whose headers the server may insist on
	variables    map[string]string  // of an HLS stream
}

// IsOptional reports whether the page is complete without the resource.
func (r Reason) IsOptional() bool { return r.Need != Required }

// inherited returns the need of what such a resource names.
func (n Need) inherited() Need {
	if n == Guessed {
		return Optional
	}
	return n
}

// follow returns the reason for a reference in a document that was fetched for r.
func (r Reason) follow(ref extract.Ref) Reason {
	r.Kind, r.base, r.fallback = ref.Kind, ref.Base, ref.Fallback
	r.depth++
	r.Need = r.Need.inherited()
	switch {
	case ref.Guess && ref.Kind == extract.Plugin:
		r.Need = max(r.Need, Guessed)
	case ref.Guess, ref.Kind == extract.Icon, ref.Kind == extract.Manifest:
		r.Need = max(r.Need, Optional)
	}
	return r
}
