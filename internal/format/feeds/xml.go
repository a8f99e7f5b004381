package feeds

import (
	"io"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/format/xmlscan"
	"github.com/copal-archive/copal/internal/net/weburl"
)

type role int

const (
	ignored role = iota
	list         // the root, or an RSS channel
	member       // one of a list's urls, sitemaps, items or entries
	group        // of a member's fields
	field        // a child of a member
)

type element struct {
	tag
	role role
	base *weburl.URL
}

// A walker follows the nesting of a document and gathers its items.
type walker struct {
	open []element // the first stands for the document itself
	text []byte    // of the open field
	item item
}

func readXML(r io.Reader, base *weburl.URL, each func(Entry)) error {
	w := walker{open: []element{{base: base}}}
	w.item.each = func(entry Entry) {
		if isRoot(w.open[0].tag) { // other RDF has items too
			each(entry)
		}
	}
	defer w.item.flush()
	s := xmlscan.NewScanner(r, maxToken)
	seen := false
	for s.Scan() {
		switch s.Kind {
		case xmlscan.StartTag:
			t := readTag(s)
			// An RDF root may leave the RSS namespace to its children.
			if !seen && !isRoot(t) && t.name != "rdf" {
				return ErrNoFeed
			}
			if seen && leftOpen(t) {
				continue
			}
			if len(w.open) > maxDepth {
				return errTooDeep
			}
			seen = true
			w.start(t)
			if s.SelfClosing {
				w.end(t)
			}
		case xmlscan.EndTag:
			w.end(readTag(s))
		case xmlscan.Text:
			if w.open[len(w.open)-1].role == field && len(w.text) <= maxValue {
				w.text = s.AppendText(w.text, 8*maxValue)
			}
		}
		if seen && len(w.open) == 1 {
			if !isRoot(w.open[0].tag) {
				return ErrNoFeed
			}
			return nil
		}
	}
	switch {
	case s.Err() != nil:
		return s.Err()
	case !seen:
		return ErrNoFeed
	}
	return errTruncated
}

func (w *walker) start(t tag) {
	// Members do not nest, so a new one ends any that was left open.
	if t.name != "url" || w.open[len(w.open)-1].role == member {
		if w.isMember(t) {
			w.end(t)
		}
	}
	parent := w.open[len(w.open)-1]
	e := element{tag: t, base: parent.base}
	if ref, ok := t.attr["xml:base"]; ok {
		if u := resolve(parent.base, ref); u != nil {
			e.base = u
		}
	}
	switch {
	case len(w.open) == 1:
		e.role, w.open[0].tag = list, t
	case parent.role == list && t.name == "channel":
		e.role = list
		w.open[0].rss1 = w.open[0].rss1 || t.rss1
	case parent.role == list && w.isMember(t):
		e.role = member
	case parent.role == list && t.name == "link":
		w.item.nextPage(e)
	case parent.role == member && t.name == "group": // of Media RSS: one file in several forms
		e.role = group
	case parent.role == member, parent.role == group && t.name == "content":
		e.role, w.text = field, w.text[:0]
	}
	w.open = append(w.open, e)
}

func (w *walker) isMember(t tag) bool {
	switch w.open[0].name {
	case "urlset", "sitemapindex":
		return t.name == "url" || t.name == "sitemap"
	case "feed":
		return t.name == "entry"
	}
	return t.name == "item"
}

// end closes the nearest element of t's name, with any left open inside it.
func (w *walker) end(t tag) {
	for i, e := range slices.Backward(w.open[1:]) {
		if e.name == t.name && e.prefix == t.prefix {
			for len(w.open) > i+1 {
				w.pop()
			}
			return
		}
	}
}

func (w *walker) pop() {
	last := len(w.open) - 1
	e, parent := w.open[last], w.open[last-1]
	w.open = w.open[:last]
	switch {
	case e.role == field && len(w.text) <= maxValue:
		w.item.readField(e, parent, strings.TrimSpace(string(w.text)))
	case e.role == member:
		if len(w.item.entries) == 0 {
			w.item.add(Entry{URL: resolve(e.base, e.attr["rdf:about"])})
		}
		w.item.flush()
	}
}
