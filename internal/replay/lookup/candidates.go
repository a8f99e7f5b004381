package lookup

import (
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const maxCandidates = 2000 // for a loose match

// A Match says how a capture's request differs from the one that it answers.
type Match string

const (
	Exact     Match = ""
	Fuzzy     Match = "fuzzy"     // in its cache busters
	Respelled Match = "respelled" // in a session's id, a parameter that the crawl ignored, or the encoding of its letters
	Resized   Match = "resized"   // in the size of an image
)

type candidates struct {
	entries []archive.Entry
	match   Match
}

// candidates returns the captures that could answer q, by the strictest rule that finds any.
func (p *PageReplay) candidates(q lookupKey) (candidates, error) {
	rules := []struct {
		find  func(lookupKey) ([]archive.Entry, error)
		match Match
	}{
		{p.exactly, Exact}, {p.withOtherBusters, Fuzzy}, {p.inOtherEncoding, Respelled}, {p.mergedByCrawl, Respelled}, {p.inNearestSize, Resized},
	}
	for _, rule := range rules {
		entries, err := rule.find(q)
		if err != nil {
			return candidates{}, err
		}
		if entries = q.filter(entries); len(entries) > 0 {
			return candidates{entries, rule.match}, nil
		}
	}
	return candidates{}, nil
}

func (p *PageReplay) exactly(q lookupKey) ([]archive.Entry, error) {
	entries, err := p.reader.Lookup(q.url)
	return slices.DeleteFunc(entries, q.hasOtherBody), err
}

func (q lookupKey) hasOtherBody(e archive.Entry) bool {
	return e.Method != http.MethodHead && q.body != e.RequestQuery
}

func (p *PageReplay) withOtherBusters(q lookupKey) ([]archive.Entry, error) {
	if !strings.Contains(q.url, "?") && q.body == "" {
		return nil, nil
	}
	entries, err := p.reader.LookupPath(q.url, maxCandidates)
	if err != nil {
		return nil, err
	}
	entries, err = p.withOwn(entries, q.url, FuzzyKey)
	wanted := q.fuzzy()
	return slices.DeleteFunc(entries, func(e archive.Entry) bool {
		return lookupKey{method: q.method, url: e.URL, body: e.RequestQuery}.fuzzy() != wanted
	}), err
}

// withOwn adds the page's own resources that have url's key to entries, if the limit may have cut them off.
func (p *PageReplay) withOwn(entries []archive.Entry, url string, keyOf func(string) string) ([]archive.Entry, error) {
	if len(entries) < maxCandidates {
		return entries, nil
	}
	wanted := keyOf(url)
	for held := range p.page.Resources {
		if keyOf(held) != wanted {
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

// mergedByCrawl returns the captures of the URLs that the crawl took for the same as q's.
func (p *PageReplay) mergedByCrawl(q lookupKey) ([]archive.Entry, error) {
	plain, err := weburl.Parse(p.plainURL(q.url))
	if err != nil || p.lacks(q.url) {
		return nil, nil
	}
	isOther := func(e archive.Entry) bool {
		return q.hasOtherBody(e) || archive.KeyOf(p.plainURL(e.URL)) != archive.KeyOf(plain.String())
	}
	var all []archive.Entry
	for _, find := range []func() ([]archive.Entry, error){
		func() ([]archive.Entry, error) { return p.reader.Lookup(plain.String()) },
		func() ([]archive.Entry, error) { return p.reader.LookupPath(plain.String(), maxCandidates) },
		func() ([]archive.Entry, error) {
			return p.reader.LookupPrefix(plain.Origin()+plain.Path()+";", maxCandidates)
		},
		func() ([]archive.Entry, error) { return p.reader.LookupPrefix(plain.Origin()+"/(", maxCandidates) }, // ASP.NET's sessions
	} {
		entries, err := find()
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e archive.Entry) bool { return isOther(e) || slices.Contains(all, e) })
		all = append(all, entries...)
	}
	return all, nil
}

func (p *PageReplay) plainURL(url string) string {
	u, err := weburl.Parse(url)
	if err != nil {
		return url
	}
	return p.Canon.Key(u)
}
