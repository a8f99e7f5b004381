package capture

import (
	"bufio"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/format/feeds"
	"github.com/copal-archive/copal/internal/net/recorder"
)

const (
	sitemapPath = "/sitemap.xml"
	maxIndexes  = 50_000
)

// findSitemaps lists, for the crawl to take later, the sitemaps of the page's site.
func (j *job) findSitemaps(ctx context.Context) {
	if !j.request.Sitemaps || j.main.State().Head == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, j.options.ResponseTimeout)
	defer cancel()
	site, listed := j.main.Request.URL, []string{sitemapPath}
	if file, _ := j.robotsOf(ctx, site); file != nil && len(file.Sitemaps) > 0 { // with none, the usual place is tried
		listed = file.Sitemaps
	}
	for _, text := range listed {
		if u, err := site.Resolve(text); err == nil {
			j.result.Indexes = append(j.result.Indexes, u.String())
		}
	}
}

// readFeed takes the links of a page that is a sitemap or a feed, and reports whether it is.
func (c *completion) readFeed(x *recorder.Exchange) bool {
	j := c.job
	if x.State().Head.Status != http.StatusOK || !j.request.Index && extract.IsPage(x.State().Head.Header.Get("Content-Type"), nil) {
		return false
	}
	body, err := x.Body(c.ctx)
	if err != nil {
		return false
	}
	defer body.Close()
	in := bufio.NewReader(body)
	if start, _ := in.Peek(1024); !feeds.Is(start) && !j.request.Index {
		return false
	}
	j.result.Modified = map[string]time.Time{}
	read, since := feeds.Read, j.request.ChangesSince
	if since != nil {
		read = feeds.ReadChangeLog
	}
	err = read(in, x.Request.URL, func(entry feeds.Entry) {
		url := entry.URL.String()
		if since != nil && entry.Modified.Before(*since) {
			return
		} else if entry.Index && len(j.result.Indexes) < maxIndexes {
			j.result.Indexes = append(j.result.Indexes, url)
		} else if c.addLink(entry.URL); c.pageLinks.known[url] && entry.Modified.After(j.result.Modified[url]) {
			j.result.Modified[url] = entry.Modified
		}
	})
	if guessed := j.url.Target == sitemapPath; err != nil && (!guessed || !errors.Is(err, feeds.ErrNoFeed)) {
		j.fallShort("it could not be read to its end as a list of pages: " + err.Error())
	}
	return true
}
