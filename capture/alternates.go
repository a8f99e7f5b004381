package capture

import (
	"context"
	"net/http"
	"slices"

	"github.com/copal-archive/copal/archive"
)

// An Expectation is what a crawl takes a URL for. With the response, it decides whether the URL is a page or a
// resource, which is archived but has no page record. The zero value makes it a page, whatever the response.
type Expectation string

// The expectations.
const (
	ExpectLink      Expectation = "link"      // a page, unless it is a feed
	ExpectAlternate Expectation = "alternate" // a resource, unless it is a web page
	ExpectNoPage    Expectation = "no-page"   // likewise, but a web page is left for another Request
)

// isPage reports whether the URL is captured as a page, and not for its links or as a resource.
func (p *pageCapture) isPage() bool { return !p.request.Index && !p.result.Resource }

// identifyResource decides, by what the URL answers, whether it is a page.
func (p *pageCapture) identifyResource(ctx context.Context) error {
	if p.request.Expect == "" || p.post != nil || p.failure != "" || p.refusal != "" || !p.hasResponse() {
		return nil
	}
	ctx, cancel := context.WithDeadline(ctx, p.deadline)
	defer cancel()
	if p.request.Expect == ExpectLink {
		p.result.Resource = p.fetcher.AnswersWithFeed(ctx)
		return nil
	}
	isSuccess := p.main.State().Response.Status < http.StatusMultipleChoices
	isPage := isSuccess && p.isWebPage(ctx)
	p.result.Postponed = isPage && p.request.Expect == ExpectNoPage
	p.result.Resource = !isPage || p.result.Postponed
	p.leftUnread = !isSuccess || p.result.Postponed
	return nil
}

// describeAlternates tells the crawl which links are alternates. Those of a resource are dropped, or they could go on for ever.
func (p *pageCapture) describeAlternates(r *Result) {
	if !r.Resource {
		r.Alternates = p.fetcher.Alternates
		return
	}
	r.Links = slices.DeleteFunc(r.Links, func(link string) bool { return slices.Contains(p.fetcher.Alternates, link) })
	if p.fetcher.IsFeedRead() && p.page.Outcome == archive.Partial {
		p.describeFeed(r)
	}
}
