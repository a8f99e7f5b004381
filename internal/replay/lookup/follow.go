package lookup

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/formurl"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/surt"
)

const maxVersions = 8 // whose page records are read for one link

// A Destination is the page that a link or a form leads to.
type Destination struct {
	Page  *archive.Page // of another tool's capture, it may have only a URL and a Time
	Entry archive.Entry // its document; none for a form's result
	Match Match
}

// Follow returns the page that a window shows after it has asked for r, or nil if r is to be answered within this page.
func (p *PageReplay) Follow(r *httpclient.Request) (*Destination, error) {
	q := p.keyOf(r)
	if result, err := p.formResult(r, q); result != nil || err != nil {
		return result, err
	}
	if p.page.Outcome.HasPage() && IsDocumentOf(p.page, r.URL.String()) {
		return nil, nil
	}
	found, err := p.candidates(q)
	if err != nil {
		return nil, err
	}
	ranked := p.rank(found.entries, q, 0)
	for _, e := range ranked[:min(len(ranked), maxVersions)] {
		if p.isOwn(ranked[0]) && !p.page.Rejects(ranked[0]) && p.distance(e) > sameHarvest {
			break // a frame keeps its page's own capture
		}
		owner, err := p.pageOf(e)
		if err != nil {
			return nil, err
		}
		if owner != nil {
			return &Destination{owner, e, found.match}, nil
		}
	}
	return nil, nil
}

// pageOf returns the readable page whose document e is, or nil.
func (p *PageReplay) pageOf(e archive.Entry) (*archive.Page, error) {
	if e.IsBroken() {
		return nil, nil
	}
	var owner *archive.Page
	if e.PageID != "" {
		var err error
		if owner, err = p.reader.Page(e.PageID); errors.Is(err, archive.ErrStore) {
			return nil, err
		}
	}
	switch {
	case owner == nil && e.Status == http.StatusOK:
		return &archive.Page{URL: e.URL, Time: e.Time}, nil
	case owner != nil && IsDocumentOf(owner, e.URL) && (owner.Outcome == "" || owner.Outcome.HasPage()):
		return owner, nil
	}
	return nil, nil
}

// IsDocumentOf reports whether url is the page's own, before or after its redirects.
func IsDocumentOf(page *archive.Page, url string) bool {
	return slices.ContainsFunc([]string{page.URL, page.FinalURL}, func(own string) bool {
		own, _, _ = strings.Cut(own, "#")
		return own == url
	})
}

// formResult returns the page that a form leads to. A crawl sends a form once for each result, but a reader may
// ask for that result from any page, each with a view state of its own.
func (p *PageReplay) formResult(r *httpclient.Request, q lookupKey) (*Destination, error) {
	name := r.URL.String()
	if r.Method == http.MethodPost {
		at := slices.IndexFunc(p.page.FormLinks, func(link archive.FormRequest) bool {
			return surt.BodyQuery(formType, []byte(link.Body)) == q.body || link.Body == q.body
		})
		if at < 0 {
			return nil, nil
		}
		name = p.page.FormLinks[at].URL
	} else if _, _, namesPost := formurl.Split(r.URL); !namesPost || p.page.URL == name {
		return nil, nil
	}
	records, err := p.reader.Lookup("urn:pageinfo:" + name)
	if len(records) == 0 {
		return nil, err
	}
	nearest := slices.MinFunc(records, func(a, b archive.Entry) int { return cmp.Compare(p.distance(a), p.distance(b)) })
	result, err := p.reader.Page(nearest.PageID)
	if result == nil {
		return nil, err
	}
	return &Destination{Page: result}, nil
}
