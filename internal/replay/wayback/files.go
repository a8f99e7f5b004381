package wayback

import (
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// Files is the Archive of what one Reader has open.
type Files struct {
	*archive.Reader
	Canon scope.Canon // of the crawls among them
}

// PageNear returns the page that a reader gets for u at a time.
func (f Files) PageNear(u *weburl.URL, t time.Time) (*archive.Page, error) {
	to, err := f.Replay(&archive.Page{Time: t}).Follow(navigationTo(u))
	if to == nil {
		return &archive.Page{URL: u.WithFragment(), Time: t}, err
	}
	return to.Page, nil
}

// Replay begins a replay of page.
func (f Files) Replay(page *archive.Page) *lookup.PageReplay {
	replay := lookup.New(f.Reader, page)
	replay.Canon = f.Canon
	return replay
}
