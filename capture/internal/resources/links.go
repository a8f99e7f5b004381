package resources

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxLinks          = 100_000
	maxListedLinks    = 2_000_000 // of a sitemap or a feed; the protocol allows 50,000, and many sites ignore that
	maxAlternates     = 32        // any more are plain links, which a limit of pages counts
	maxLinkedFiles    = 500
	maxLinkedFileSize = 1e9
)

// A linkSet holds a page's links in the order they were met.
type linkSet struct {
	urls  []string
	known map[string]bool
	files map[string]*recorder.Exchange // the links that were fetched as the page's files
}

// add reports whether u is in the set, which it is not if the set is full.
func (s *linkSet) add(u *weburl.URL, limit int) bool {
	url := u.String()
	if s.known[url] || len(s.urls) >= limit {
		return s.known[url]
	}
	if s.known == nil {
		s.known, s.files = map[string]bool{}, map[string]*recorder.Exchange{}
	}
	s.known[url] = true
	s.urls = append(s.urls, url)
	return true
}

// addLink reports whether u is among the links now.
func (f *Fetcher) addLink(u *weburl.URL) bool {
	limit := maxLinks
	if f.IsFeedRead() {
		limit = maxListedLinks
	}
	if f.pageLinks.add(u, limit) {
		return true
	}
	if f.FollowsLinks {
		f.Log.MarkPartial(fmt.Sprintf("it has over %d links, and only those are followed", limit))
	} else {
		f.Log.Note(fmt.Sprintf("Only the first %d links were kept.", limit))
	}
	return false
}

// followLink keeps a link for the crawl, and fetches it now if it leads to a file.
func (f *Fetcher) followLink(ref extract.Ref, why Reason) {
	if ref.Feed && f.WantsFeeds && !why.InBrowserOnly && ref.URL.Site() == why.Referer.Site() {
		f.Feeds = append(f.Feeds, ref.URL.String())
	}
	if ref.Alternate && len(f.Alternates) < maxAlternates && !slices.Contains(f.Alternates, ref.URL.String()) {
		f.Alternates = append(f.Alternates, ref.URL.String())
	}
	if !f.addLink(ref.URL) || f.pageLinks.files[ref.URL.String()] != nil {
		return
	}
	kind, isFile := extract.FileKind(ref.URL)
	inAdvertisement := why.Referer.Site() != f.Main.Request.URL.Site()
	if f.NoLinkedFiles || !isFile && !ref.Download || why.afterRefresh || inAdvertisement {
		return
	}
	if f.FollowsLinks && !ref.Download && f.PagePaths.has(ref.URL) {
		return
	}
	if len(f.pageLinks.files) == maxLinkedFiles {
		f.Log.Note(fmt.Sprintf("Only the first %d linked files were fetched; a crawl takes the rest.", maxLinkedFiles))
		return
	}
	recorded := recorder.File
	if kind == extract.Image {
		recorded = recorder.Image
	}
	why.Kind, why.Role, why.Need = kind, LinkedFile, max(why.Need, Optional)
	f.pageLinks.files[ref.URL.String()] = f.fetch(ref.URL, recorded, why)
}

// Links returns the links that a crawl has yet to take: all but the files that the page has now.
func (f *Fetcher) Links() []string {
	return slices.DeleteFunc(slices.Clone(f.pageLinks.urls), func(url string) bool {
		x := f.pageLinks.files[url]
		if x == nil || x.Request.URL.Ext() == ".swf" { // which has been read, and is still to be run
			return false
		}
		state := x.State()
		isComplete := state.Failure == nil && state.Response.Status == http.StatusOK
		return isComplete && !extract.IsPage(state.Response.Header.Get("Content-Type"), nil)
	})
}

// AllLinks returns the page's links, those to files too.
func (f *Fetcher) AllLinks() []string { return f.pageLinks.urls }
