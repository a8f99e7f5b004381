// Package lookup answers a page's requests from an archive, as replay tools do:
// with the capture nearest in time, and loosely where a URL has a cache buster.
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
	maxCandidates = 2000 // for a loose match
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

// Find returns the archive's answer to r, or nil. Looping says that the page keeps asking in vain.
func (v *PageReplay) Find(r *httpclient.Request) (answer *Response, looping bool, err error) {
	q := keyOf(r)
	candidates, loose, err := v.candidates(q)
	if err != nil {
		return nil, false, err
	}
	turn := v.countRequest(q, r.Header.Get("Range"), loose || len(candidates) == 0)
	looping = turn > len(candidates)+maxRepeats
	var fallback *Response
	for _, entry := range v.rank(candidates, q, turn) {
		answer := open(v.reader, entry)
		if answer == nil {
			continue // it is damaged, or a revisit of something that is not here
		}
		answer.Fuzzy = loose
		if !redirectsToItself(answer, r.URL) || turn == 0 && entry.URL == q.url && entry.PageID == v.page.ID {
			return answer.fit(r), looping, nil
		}
		if entry.URL == q.url {
			fallback = cmp.Or(fallback, answer.fit(r))
		}
	}
	return fallback, looping, nil
}

// countRequest returns how often the same has been asked before.
func (v *PageReplay) countRequest(q lookupKey, byteRange string, loosely bool) int {
	if loosely {
		q.url, q.body = q.fuzzy(), ""
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.asked[repeat{q, byteRange}]++
	return v.asked[repeat{q, byteRange}] - 1
}

func (v *PageReplay) candidates(q lookupKey) (entries []archive.Entry, loose bool, err error) {
	if entries, err = v.reader.Lookup(q.url); err != nil {
		return nil, false, err
	}
	entries = q.filter(slices.DeleteFunc(entries, func(e archive.Entry) bool { return q.body != e.RequestQuery }))
	if len(entries) > 0 || !strings.Contains(q.url, "?") && q.body == "" {
		return entries, false, nil
	}
	entries, err = v.samePath(q.url)
	wanted := q.fuzzy()
	return q.filter(slices.DeleteFunc(entries, func(e archive.Entry) bool {
		return lookupKey{method: q.method, url: e.URL, body: e.RequestQuery}.fuzzy() != wanted
	})), true, err
}

// samePath returns the captures of url with any query. Of a path that a whole crawl has called, the page's own are sure to be among them.
func (v *PageReplay) samePath(url string) ([]archive.Entry, error) {
	entries, err := v.reader.LookupPath(url, maxCandidates)
	if len(entries) < maxCandidates {
		return entries, err
	}
	likeness := FuzzyKey(url)
	for held := range v.page.Resources {
		if FuzzyKey(held) != likeness {
			continue
		}
		own, err := v.reader.Lookup(held)
		if err != nil {
			return nil, err
		}
		entries = append(entries, slices.DeleteFunc(own, func(e archive.Entry) bool { return slices.Contains(entries, e) })...)
	}
	return entries, nil
}

// rank puts the best first. What the page itself was sent comes in the order that it was, one for each turn.
func (v *PageReplay) rank(entries []archive.Entry, q lookupKey, turn int) []archive.Entry {
	distance := func(e archive.Entry) time.Duration { return e.Time.Sub(v.page.Time).Abs() }
	isExact := func(e archive.Entry) bool { return e.URL == q.url }
	isOwn := func(e archive.Entry) bool {
		return e.PageID != "" && e.PageID == v.page.ID && e.Time.After(v.page.Time.Add(-time.Second))
	}
	slices.SortStableFunc(entries, func(a, b archive.Entry) int {
		return cmp.Or(prefer(isExact, a, b), prefer(isOwn, a, b), cmp.Compare(distance(a), distance(b)))
	})
	isUsable := func(e archive.Entry) bool { return !isBroken(e) }
	if slices.ContainsFunc(entries, func(e archive.Entry) bool { return isBroken(e) && distance(e) <= distance(entries[0]) }) {
		// Only a good capture mends a broken one. A later 404 would hide the gap.
		isUsable = func(e archive.Entry) bool {
			return !isBroken(e) && (e.Status < http.StatusBadRequest || v.isOfCapture(e))
		}
	}
	slices.SortStableFunc(entries, func(a, b archive.Entry) int { return cmp.Or(prefer(isUsable, a, b), prefer(isBroken, a, b)) })
	for ; turn > 0 && len(entries) > 1 && isOwn(entries[1]) && isUsable(entries[1]) && isExact(entries[1]) == isExact(entries[0]); turn-- {
		entries = entries[1:]
	}
	return entries
}

// isOfCapture reports whether e was captured while the page was, and not by a patch.
func (v *PageReplay) isOfCapture(e archive.Entry) bool {
	return e.PageID == v.page.ID && e.Time.Sub(v.page.Time).Seconds() <= v.page.Seconds
}

func prefer(virtue func(archive.Entry) bool, a, b archive.Entry) int {
	switch {
	case virtue(a) == virtue(b):
		return 0
	case virtue(a):
		return -1
	}
	return 1
}

// isBroken reports whether fetching e's URL again might give something better.
func isBroken(e archive.Entry) bool {
	endless := e.MIME == "text/event-stream" || strings.HasPrefix(e.MIME, "multipart/x-mixed-replace")
	return e.Truncated != "" && !endless ||
		e.Status >= http.StatusInternalServerError || e.Status == http.StatusTooManyRequests || e.Status == http.StatusPartialContent
}

// redirectsToItself catches the redirect from http to https, or to www, which shares its key with its target.
func redirectsToItself(a *Response, asked *weburl.URL) bool {
	if a.HTTP.Location() == "" {
		return false
	}
	target, err := asked.Resolve(a.HTTP.Location())
	return err == nil && (target.String() == asked.String() || a.Entry.URL != asked.String() && surt.Key(target.String()) == surt.Key(asked.String()))
}
