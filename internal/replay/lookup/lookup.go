// Package lookup answers a page's requests from an archive, as replay tools do:
// with the capture nearest in time, and by a fuzzy match where a URL has a cache buster.
package lookup

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/surt"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxCandidates = 2000 // for a fuzzy match
	// maxRepeats is how often a page may ask for the same thing. More is a loop that the live server paced.
	maxRepeats = 20
)

// A PageReplay is one replay of one page. It is safe for concurrent use.
type PageReplay struct {
	reader *archive.Reader
	page   *archive.Page

	mu    sync.Mutex
	asked map[repeat]int
}

// A repeat is what requests have in common that ask for the same thing.
type repeat struct {
	lookupKey
	byteRange string
}

// New begins a replay of page, of which only ID, URL and Time need be set.
func New(reader *archive.Reader, page *archive.Page) *PageReplay {
	return &PageReplay{reader: reader, page: page, asked: map[repeat]int{}}
}

// Find returns the archive's response to r, or nil. Looping says that the page keeps asking in vain.
func (p *PageReplay) Find(r *httpclient.Request) (response *Response, looping bool, err error) {
	q := keyOf(r)
	candidates, fuzzy, err := p.candidates(q)
	if err != nil {
		return nil, false, err
	}
	turn := p.countRequest(q, r.Header.Get("Range"), fuzzy || len(candidates) == 0)
	looping = turn > len(candidates)+maxRepeats
	var fallback *Response
	for _, entry := range p.rank(candidates, q, turn) {
		response, err := p.open(entry)
		if err != nil {
			return nil, false, err
		}
		if response == nil {
			continue // it is damaged, or a revisit of something that is not here
		}
		response.Fuzzy = fuzzy
		if !redirectsToItself(response, r.URL) || turn == 0 && entry.URL == q.url && entry.PageID == p.page.ID {
			return response.fit(r), looping, nil
		}
		if entry.URL == q.url {
			fallback = cmp.Or(fallback, response.fit(r))
		}
	}
	return fallback, looping, nil
}

// countRequest returns how often the same has been asked before.
func (p *PageReplay) countRequest(q lookupKey, byteRange string, fuzzy bool) int {
	if fuzzy {
		q.url, q.body = q.fuzzy(), ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked[repeat{q, byteRange}]++
	return p.asked[repeat{q, byteRange}] - 1
}

func (p *PageReplay) candidates(q lookupKey) (entries []archive.Entry, fuzzy bool, err error) {
	if entries, err = p.reader.Lookup(q.url); err != nil {
		return nil, false, err
	}
	hasOtherBody := func(e archive.Entry) bool { return e.Method != http.MethodHead && q.body != e.RequestQuery }
	entries = q.filter(slices.DeleteFunc(entries, hasOtherBody))
	if len(entries) > 0 || !strings.Contains(q.url, "?") && q.body == "" {
		return entries, false, nil
	}
	entries, err = p.samePath(q.url)
	wanted := q.fuzzy()
	return q.filter(slices.DeleteFunc(entries, func(e archive.Entry) bool {
		return lookupKey{method: q.method, url: e.URL, body: e.RequestQuery}.fuzzy() != wanted
	})), true, err
}

// samePath returns the captures of url with any query. Of a path that a whole crawl has called, the page's own are sure to be among them.
func (p *PageReplay) samePath(url string) ([]archive.Entry, error) {
	entries, err := p.reader.LookupPath(url, maxCandidates)
	if len(entries) < maxCandidates {
		return entries, err
	}
	fuzzyKey := FuzzyKey(url)
	for held := range p.page.Resources {
		if FuzzyKey(held) != fuzzyKey {
			continue
		}
		own, err := p.reader.Lookup(held)
		if err != nil {
			return nil, err
		}
		entries = append(entries, slices.DeleteFunc(own, func(e archive.Entry) bool { return slices.Contains(entries, e) })...)
	}
	return entries, nil
}

// rank puts the best first. What the page itself was sent comes in the order that it was, one for each turn.
func (p *PageReplay) rank(entries []archive.Entry, q lookupKey, turn int) []archive.Entry {
	distance := func(e archive.Entry) time.Duration { return e.Time.Sub(p.page.Time).Abs() }
	isExact := func(e archive.Entry) bool { return e.URL == q.url }
	isOwn := func(e archive.Entry) bool {
		return e.PageID != "" && e.PageID == p.page.ID && e.Time.After(p.page.Time.Add(-time.Second))
	}
	slices.SortStableFunc(entries, func(a, b archive.Entry) int {
		return cmp.Or(prefer(isExact, a, b), prefer(isOwn, a, b), cmp.Compare(distance(a), distance(b)))
	})
	isBroken := p.page.Rejects
	isUsable := func(e archive.Entry) bool { return !isBroken(e) }
	if slices.ContainsFunc(entries, func(e archive.Entry) bool { return isBroken(e) && distance(e) <= distance(entries[0]) }) {
		// Only a good capture replaces a broken one. A later 404 would hide the gap.
		isUsable = func(e archive.Entry) bool {
			return !isBroken(e) && (e.Status < http.StatusBadRequest || p.isOfCapture(e))
		}
	}
	slices.SortStableFunc(entries, func(a, b archive.Entry) int { return cmp.Or(prefer(isUsable, a, b), prefer(isBroken, a, b)) })
	for ; turn > 0 && len(entries) > 1 && isOwn(entries[1]) && isUsable(entries[1]) && isExact(entries[1]) == isExact(entries[0]); turn-- {
		entries = entries[1:]
	}
	return entries
}

// isOfCapture reports whether e was captured while the page was, and not by a patch.
func (p *PageReplay) isOfCapture(e archive.Entry) bool {
	return e.PageID == p.page.ID && e.Time.Sub(p.page.Time).Seconds() <= p.page.Seconds
}

func prefer(isBetter func(archive.Entry) bool, a, b archive.Entry) int {
	switch {
	case isBetter(a) == isBetter(b):
		return 0
	case isBetter(a):
		return -1
	}
	return 1
}

// redirectsToItself catches the redirect from http to https, or to www, which shares its key with its target.
func redirectsToItself(a *Response, asked *weburl.URL) bool {
	if a.HTTP.Location() == "" {
		return false
	}
	target, err := asked.Resolve(a.HTTP.Location())
	return err == nil && (target.String() == asked.String() || a.Entry.URL != asked.String() &&
		surt.Key(target.String()) == surt.Key(asked.String()))
}
