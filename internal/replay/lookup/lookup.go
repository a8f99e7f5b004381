// Package lookup says which record answers a page's request, for QA and for readers alike: the page's own capture
// or else the one nearest in time, and a loose match where the URL itself was never captured.
package lookup

import (
	"cmp"
	"io"
	"net/http"
	"sync"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/surt"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxRepeats is how often a page may ask for the same thing. More is a loop that the live server paced.
const maxRepeats = 20

// An Archive has the methods of an [archive.Reader] that a replay needs.
type Archive interface {
	Lookup(url string) ([]archive.Entry, error)
	LookupPath(url string, limit int) ([]archive.Entry, error)
	LookupPrefix(url string, limit int) ([]archive.Entry, error)
	Open(archive.Entry) (io.ReadCloser, error)
	RequestHeader(archive.Entry) (http.Header, error)
	Page(id string) (*archive.Page, error)
}

// A PageReplay is one replay of one page. It is safe for concurrent use.
type PageReplay struct {
	Canon scope.Canon // by which the page's crawl took several URLs for one

	reader Archive
	page   *archive.Page

	mu    sync.Mutex
	asked map[repeat]int
}

// A repeat is what requests have in common that ask for the same thing.
type repeat struct {
	lookupKey
	byteRange string
}

// New begins a replay of page, of which only Time need be set.
func New(reader Archive, page *archive.Page) *PageReplay {
	return &PageReplay{reader: reader, page: page, asked: map[repeat]int{}}
}

// Of begins a replay of another page from the same archive.
func (p *PageReplay) Of(page *archive.Page) *PageReplay {
	next := New(p.reader, page)
	next.Canon = p.Canon
	return next
}

// Page returns the page that is replayed.
func (p *PageReplay) Page() *archive.Page { return p.page }

// Find returns the archive's response to r, or nil. Looping says that the page keeps asking in vain.
func (p *PageReplay) Find(r *httpclient.Request) (response *Response, looping bool, err error) {
	q := p.keyOf(r)
	found, err := p.candidates(q)
	if err != nil {
		return nil, false, err
	}
	turn := p.countRequest(q, r.Header.Get("Range"), found.match != Exact || len(found.entries) == 0)
	ranked := p.rank(found.entries, q, turn)
	response, rest, err := p.firstUsable(ranked, r.URL, turn)
	if response != nil {
		response, err = p.variantFor(r, response, rest)
	}
	if err != nil {
		return nil, false, err
	}
	if response != nil {
		response.Match = found.match
		response.fit(r)
	}
	return response, turn > len(ranked)+maxRepeats, nil
}

// firstUsable returns the first response that can be read and leads somewhere, and the entries after it.
func (p *PageReplay) firstUsable(ranked []archive.Entry, asked *weburl.URL, turn int) (*Response, []archive.Entry, error) {
	var fallback *Response
	for i, entry := range ranked {
		response, err := p.open(entry)
		if err != nil {
			return nil, nil, err
		}
		if response == nil {
			continue // it is damaged, or a revisit of something that is not here
		}
		isExact := entry.URL == asked.String()
		setsCookieFirst := turn == 0 && isExact && entry.PageID == p.page.ID
		if !p.redirectsToItself(response, asked) || setsCookieFirst {
			return response, ranked[i+1:], nil
		}
		if isExact {
			fallback = cmp.Or(fallback, response)
		}
	}
	return fallback, nil, nil
}

// countRequest returns how often the same has been asked before.
func (p *PageReplay) countRequest(q lookupKey, byteRange string, loosely bool) int {
	if loosely {
		q.url, q.body = q.fuzzy(), ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked[repeat{q, byteRange}]++
	return p.asked[repeat{q, byteRange}] - 1
}

// redirectsToItself catches the redirect to https, to www, or to the same address with or without a session's id.
func (p *PageReplay) redirectsToItself(a *Response, asked *weburl.URL) bool {
	if a.HTTP.Location() == "" {
		return false
	}
	target, err := asked.Resolve(a.HTTP.Location())
	return err == nil && (target.String() == asked.String() || a.Entry.URL != asked.String() &&
		surt.Key(p.Canon.Key(target)) == surt.Key(p.Canon.Key(asked)))
}
