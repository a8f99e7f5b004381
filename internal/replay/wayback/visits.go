package wayback

import (
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

const (
	maxVisits     = 256
	visitLifetime = 10 * time.Minute // since a page that polls would make its replay grow for ever
)

// visits holds a replay for each document that readers have open, so that a repeated request gets its answers in order.
type visits struct {
	archive Archive
	mu      sync.Mutex // makes adding a visit one step
	open    *lru.Cache[visitKey, visit]
}

type visitKey struct {
	document string
	time     time.Time
}

type visit struct {
	*lookup.PageReplay
	began time.Time
}

func newVisits(a Archive) *visits {
	open, _ := lru.New[visitKey, visit](maxVisits) // fails only for a size below 1
	return &visits{archive: a, open: open}
}

// of returns the replay for a document's request. With no document, it is a new one.
func (v *visits) of(document string, at place, referrer string) (*lookup.PageReplay, error) {
	key := visitKey{document, at.time}
	if known, ok := v.open.Get(key); ok && time.Since(known.began) < visitLifetime {
		return known.PageReplay, nil
	}
	page, err := v.pageAt(at, referrer)
	if err != nil {
		return nil, err
	}
	replay := v.archive.Replay(page)
	if document == "" {
		return replay, nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if known, ok := v.open.Get(key); ok && time.Since(known.began) < visitLifetime {
		return known.PageReplay, nil
	}
	v.open.Add(key, visit{replay, time.Now()})
	return replay, nil
}

// pageAt returns the page that was captured at this very time. If there is none, the page has nothing but that time.
func (v *visits) pageAt(at place, referrer string) (*archive.Page, error) {
	pages, err := v.archive.PagesAt(at.time)
	if len(pages) == 0 {
		return &archive.Page{URL: referrer, Time: at.time}, err
	}
	url := at.url.String()
	for _, fits := range []func(*archive.Page) bool{
		func(p *archive.Page) bool { return lookup.IsDocumentOf(p, url) },
		func(p *archive.Page) bool { return lookup.IsDocumentOf(p, referrer) },
		func(p *archive.Page) bool { return p.Resources[url].Status != 0 },
	} {
		if i := slices.IndexFunc(pages, fits); i >= 0 {
			return pages[i], nil
		}
	}
	return pages[0], nil
}
