package feeds

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxPending bounds the addresses that wait for their item's date.
const maxPending = 256

// An item holds its addresses until it ends, since the date may come last.
type item struct {
	each               func(Entry)
	entries            []Entry
	updated, published time.Time
}

// readField reads the field e of the member parent.
func (it *item) readField(e, parent element, text string) {
	own := e.prefix == parent.prefix // and not an extension's, such as image:loc
	switch e.name {
	case "loc":
		if own {
			it.add(Entry{URL: resolve(e.base, text), Index: parent.name == "sitemap"})
		}
	case "link":
		href, ok := e.attr["href"]
		if !ok && own {
			href = text
		}
		switch relation(e) {
		case "", "alternate":
			it.add(Entry{URL: resolve(e.base, href)})
		case "enclosure":
			it.add(Entry{URL: resolve(e.base, href), Enclosure: true})
		}
	case "enclosure", "content": // Media RSS has a url on its content, and Atom a src
		file := cmp.Or(e.attr["url"], e.attr["src"], e.attr["rdf:resource"])
		it.add(Entry{URL: resolve(e.base, file), Enclosure: true})
	case "guid":
		// Many a guid is a bare number that forgets to say it is no permalink.
		if own && !strings.EqualFold(e.attr["ispermalink"], "false") {
			it.add(Entry{URL: resolve(nil, text)})
		}
	case "lastmod", "updated", "modified":
		it.updated = parseDate(text)
	case "pubdate", "published", "issued", "date":
		if it.published.IsZero() {
			it.published = parseDate(text)
		}
	}
}

// nextPage reads a link of the feed itself, for the paging of RFC 5005.
func (it *item) nextPage(e element) {
	if rel := relation(e); rel == "next" || rel == "prev-archive" {
		it.add(Entry{URL: resolve(e.base, e.attr["href"]), Index: true})
		it.flush()
	}
}

func (it *item) add(entry Entry) {
	if entry.URL == nil {
		return
	}
	if i := slices.IndexFunc(it.entries, func(e Entry) bool { return *e.URL == *entry.URL }); i >= 0 {
		it.entries[i].Enclosure = it.entries[i].Enclosure || entry.Enclosure
		return
	}
	if len(it.entries) == maxPending {
		it.emit()
	}
	it.entries = append(it.entries, entry)
}

func (it *item) emit() {
	for _, e := range it.entries {
		if e.Modified = it.updated; e.Modified.IsZero() {
			e.Modified = it.published
		}
		it.each(e)
	}
	it.entries = it.entries[:0]
}

func (it *item) flush() {
	it.emit()
	it.updated, it.published = time.Time{}, time.Time{}
}

func relation(e element) string {
	return strings.TrimPrefix(strings.ToLower(e.attr["rel"]), "http://www.iana.org/assignments/relation/")
}

// resolve returns nil for what is not a web address. With no base, ref must be absolute.
func resolve(base *weburl.URL, ref string) *weburl.URL {
	if ref == "" || len(ref) > maxValue {
		return nil
	}
	parse := weburl.Parse
	if base != nil {
		parse = base.Resolve
	}
	u, err := parse(ref)
	if err != nil {
		return nil
	}
	return u
}
