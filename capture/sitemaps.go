package capture

import (
	"context"

	"github.com/copal-archive/copal/capture/internal/resources"
)

// findSitemaps lists, for the crawl to read later, the sitemaps of the page's site.
func (p *pageCapture) findSitemaps(ctx context.Context) error {
	if !p.request.Sitemaps || !p.hasResponse() || p.main.Request.URL.IsFTP() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.options.ResponseTimeout)
	defer cancel()
	site, listed := p.main.Request.URL, []string{resources.SitemapPath}
	if file, _ := p.robots.Of(ctx, site, p.getAuxiliary); file != nil && len(file.Sitemaps) > 0 { // with none, the usual place is tried
		listed = file.Sitemaps
	}
	for _, text := range listed {
		if u, err := site.Resolve(text); err == nil {
			p.fetcher.Feeds = append(p.fetcher.Feeds, u.String())
		}
	}
	return nil
}
