package capture

import (
	"cmp"
	"strings"

	"github.com/copal-archive/copal/internal/format/extract"
)

// Hints are what a page tells crawlers about itself and its links, in its markup and its headers.
type Hints struct {
	Canonical     string   `json:"canonical,omitempty"`
	NoIndex       bool     `json:"noindex,omitempty"`
	NoFollow      bool     `json:"nofollow,omitempty"`       // of all its links
	NoFollowLinks []string `json:"nofollow_links,omitempty"` // those that have rel=nofollow wherever it has them
	IsSitemap     bool     `json:"sitemap,omitempty"`        // so its links are the pages that the site wants found
	IsFeed        bool     `json:"feed,omitempty"`
	IsData        bool     `json:"data,omitempty"` // JSON, XML or plain text
}

func (p *pageCapture) hints() Hints {
	response := p.main.State().Response
	if response == nil {
		return Hints{}
	}
	markup := p.fetcher.Markup()
	if markup == nil {
		markup = new(extract.Document)
	}
	robots := markup.Robots.WithHeader(response.Header.Values("X-Robots-Tag"))
	hints := Hints{NoIndex: robots.NoIndex, NoFollow: robots.NoFollow, IsSitemap: p.fetcher.IsSitemap}
	hints.IsFeed = p.fetcher.Modified != nil && !hints.IsSitemap
	mediaType := response.Header.MediaType()
	hints.IsData = strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "/xml") || mediaType == "text/plain"
	if canonical := cmp.Or(markup.Canonical, extract.CanonicalHeader(response.Header.Values("Link"), p.main.Request.URL)); canonical != nil {
		hints.Canonical = canonical.String()
	}
	for _, ref := range markup.Refs {
		if ref.NoFollow {
			hints.NoFollowLinks = append(hints.NoFollowLinks, ref.URL.String())
		}
	}
	return hints
}
