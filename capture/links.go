package capture

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A linkSet holds a page's links in the order they were met.
type linkSet struct {
	urls  []string
	known map[string]bool
	files map[string]*recorder.Exchange // the links that were fetched as the page's files
}

// add reports whether u is new.
func (s *linkSet) add(u *weburl.URL) bool {
	url := u.String()
	if s.known[url] || len(s.urls) == maxLinks {
		return false
	}
	if s.known == nil {
		s.known, s.files = map[string]bool{}, map[string]*recorder.Exchange{}
	}
	s.known[url], s.urls = true, append(s.urls, url)
	return true
}

// addLink reports whether u is new.
func (c *completion) addLink(u *weburl.URL) bool {
	if len(c.pageLinks.urls) == maxLinks {
		c.job.note(fmt.Sprintf("Only the first %d links were kept.", maxLinks))
	}
	return c.pageLinks.add(u)
}

// followLink keeps a link for the crawl, and fetches it now if it leads to a file.
func (c *completion) followLink(ref extract.Ref, l lead) {
	if ref.Feed && c.job.request.Sitemaps && !l.rendered && ref.URL.Site() == l.referer.Site() {
		c.job.result.Indexes = append(c.job.result.Indexes, ref.URL.String())
	}
	if !c.addLink(ref.URL) {
		return
	}
	kind, isFile := extract.FileKind(ref.URL)
	inAdvertisement := l.referer.Site() != c.job.main.Request.URL.Site()
	if c.job.options.NoLinkedFiles || !isFile && !ref.Download || l.onward || inAdvertisement {
		return
	}
	if len(c.pageLinks.files) == maxLinkedFiles {
		c.job.note(fmt.Sprintf("Only the first %d linked files were fetched; a crawl takes the rest.", maxLinkedFiles))
		return
	}
	recorded := recorder.File
	if kind == extract.Image {
		recorded = recorder.Image
	}
	l.kind, l.linked, l.optional = kind, true, true
	c.pageLinks.files[ref.URL.String()] = c.fetchAs(ref.URL, recorded, l)
}

// links returns the links that a crawl has yet to take: all but the files that the page has now.
func (c *completion) links() []string {
	return slices.DeleteFunc(c.pageLinks.urls, func(url string) bool {
		x := c.pageLinks.files[url]
		if x == nil || x.Request.URL.Ext() == ".swf" { // which has been read, and is still to be run
			return false
		}
		state := x.State()
		return state.Failure == nil && state.Head.Status == http.StatusOK && !extract.IsPage(state.Head.Header.Get("Content-Type"), nil)
	})
}
