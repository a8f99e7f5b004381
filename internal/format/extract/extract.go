// Package extract finds the URLs that a document names: bytes in, URLs out.
// It reads what browsers and their plug-ins read. From scripts it takes only the
// literal arguments of the calls that embed a movie or open a window.
package extract

import (
	"fmt"
	"io"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Kind says what a URL is to the document that names it.
type Kind string

// The kinds of references.
const (
	Link     Kind = "link" // a page to crawl
	Frame    Kind = "frame"
	Refresh  Kind = "refresh" // the target of a meta refresh
	Style    Kind = "style"
	Script   Kind = "script"
	Image    Kind = "image"
	Font     Kind = "font"
	Media    Kind = "media"
	Track    Kind = "track"
	Icon     Kind = "icon"
	Manifest Kind = "manifest"
	Object   Kind = "object" // the content of an object or embed element
	Plugin   Kind = "plugin" // what a plug-in loads: a movie, its XML and text, an applet's files, a metafile's entries
	Other    Kind = "other"
)

// A Ref is a URL that a document names.
type Ref struct {
	URL       *weburl.URL
	Kind      Kind
	Guess     bool // named only by a convention, such as data-src or og:image
	Feed      bool // a link that says that it leads to RSS or Atom
	Alternate bool // a link that says that it leads to something for programs, such as a feed or an API
	Download  bool // a link with the download attribute
	NoFollow  bool // a link that has rel=nofollow wherever the document has it

	// Base, for Plugin, is that against which the plug-in resolves what this file names:
	// the page, or its base or codebase parameter. A file passes it on unchanged.
	Base *weburl.URL
	// Fallback is the other place that a guess may mean, to be tried only if URL fails.
	Fallback *weburl.URL
	// Subset, for Font, is nil if the file is for all characters.
	Subset *Subset
}

// A Document is what was found in a response's body.
type Document struct {
	Refs        []Ref     // in document order; each URL once for each of its kinds, fragments aside
	Title, Text string    // of HTML only; Text is what a reader sees
	Characters  []rune    // beyond ASCII, sorted: all that it could show, from hidden text, attributes and CSS strings too
	Scripted    bool      // it has something that would run
	Movies      bool      // it embeds Flash, or is itself a movie
	Unfetchable []string  // content behind ftp:, rtmp: and the like
	Passwords   int       // the number of password fields
	Controls    *Controls // if the Source asked for them
	Encoding    string    // the standard's name for it, such as "shift_jis"
	Shape       *Shape    // if the Source asked for it
	Cut         bool      // a limit was reached, so something may be missing

	Robots    Robots      // what its meta elements ask
	Canonical *weburl.URL // the first that a link element names

	Buttons   []string   // the labels of the first submit buttons
	PostForms []PostForm // if the caller has added them
	mayPost   bool       // a form or a button names that method
}

// A Source says where a body came from.
type Source struct {
	URL         *weburl.URL // after redirects
	ContentType string
	Kind        Kind   // what the referrer took it for; "" if unknown
	Encoding    string // the referrer's, on which a style sheet or an old movie falls back

	Shape    bool // also find the page's Shape
	Controls bool // also find its Controls

	// Base is that of the Ref that led here; nil means URL.
	Base *weburl.URL

	// QueryEncoding is that of the document from which the body was serialised, if it was.
	QueryEncoding string
}

// From reads a body, with any content coding already removed. It returns an empty Document
// for a format that names no URLs and, on a read error, what was found before it.
func From(r io.Reader, src Source) (*Document, error) {
	read := formatOf(src)
	if read == nil {
		return &Document{}, nil
	}
	found := newCollector()
	if src.Shape {
		found.doc.Shape = newShape()
	}
	if src.Controls {
		found.doc.Controls = new(Controls)
	}
	in := &input{source: r, left: maxBytes}
	defer in.buffer()()
	read(in, src, found)
	found.doc.Characters = found.characters.sorted()
	found.doc.Cut = found.doc.Cut || in.cut
	if in.err != nil {
		return found.doc, fmt.Errorf("reading %s: %w", src.URL, in.err)
	}
	return found.doc, nil
}

// Reads reports whether From could find anything in such a body.
func Reads(src Source) bool { return formatOf(src) != nil }
