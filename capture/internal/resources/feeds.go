package resources

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/format/feeds"
	"github.com/copal-archive/copal/internal/net/recorder"
)

const (
	// SitemapPath is tried on a site whose robots.txt names no sitemap.
	SitemapPath = "/sitemap.xml"

	maxFeeds      = 50_000
	feedSniffSize = 1024
)

// AnswersWithFeed reports whether the page itself is a feed or a sitemap.
func (f *Fetcher) AnswersWithFeed(ctx context.Context) bool {
	response := f.Main.State().Response
	if response.Status != http.StatusOK || extract.IsPage(response.Header.Get("Content-Type"), nil) {
		return false
	}
	if response.Header.MediaType() == "application/feed+json" {
		return true
	}
	body, err := f.Main.Body(ctx)
	if err != nil {
		return false
	}
	defer body.Close()
	start, _ := io.ReadAll(io.LimitReader(body, feedSniffSize)) // the exchange keeps its own account of errors
	return feeds.Is(start)
}

// IsFeedRead reports whether the page itself has been read as a feed or a sitemap.
func (f *Fetcher) IsFeedRead() bool { return f.Modified != nil }

// readFeed takes the links of a page that is a sitemap or a feed, and reports whether it is.
func (f *Fetcher) readFeed(x *recorder.Exchange) bool {
	response := x.State().Response
	if response.Status != http.StatusOK || !f.IsFeed && extract.IsPage(response.Header.Get("Content-Type"), nil) {
		return false
	}
	body, err := x.Body(f.ctx)
	if err != nil {
		return false
	}
	defer body.Close()
	in := bufio.NewReader(body)
	start, _ := in.Peek(feedSniffSize)
	if !feeds.Is(start) && !f.IsFeed {
		return false
	}
	f.IsSitemap = !feeds.IsFeed(start)
	f.Modified = map[string]time.Time{}
	read := feeds.Read
	if f.ChangesSince != nil {
		read = feeds.ReadChangeLog
	}
	err = read(in, x.Request.URL, f.addFeedEntry)
	wasGuessedInVain := f.URL.Target == SitemapPath && errors.Is(err, feeds.ErrNoFeed)
	if err != nil && !wasGuessedInVain {
		f.Log.MarkPartial("it could not be read to its end as a list of pages: " + err.Error())
	}
	return true
}

// AddListed takes an entry of a list that the caller reads, and has asked only for what is new in.
func (f *Fetcher) AddListed(entry feeds.Entry) {
	if f.Modified == nil {
		f.Modified, f.IsSitemap, f.ChangesSince = map[string]time.Time{}, true, nil
	}
	f.addFeedEntry(entry)
}

func (f *Fetcher) addFeedEntry(entry feeds.Entry) {
	url := entry.URL.String()
	switch {
	case f.ChangesSince != nil && entry.Modified.Before(*f.ChangesSince):
	case entry.Index && len(f.Feeds) < maxFeeds:
		f.Feeds = append(f.Feeds, url)
	default:
		if entry.Enclosure && !f.IsFeed { // a feed that is wanted only for its links leaves its files to the scope
			f.followLink(extract.Ref{URL: entry.URL, Download: true}, Reason{Referer: f.Main.Request.URL})
		} else {
			f.addLink(entry.URL)
		}
		if f.pageLinks.known[url] && entry.Modified.After(f.Modified[url]) {
			f.Modified[url] = entry.Modified
		}
	}
}
