package capture

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// fileNovelty is what an image or a file that the collection did not have counts for, in runs of words.
const fileNovelty = 5

// buildResult returns what the crawl is to know of a page that has been judged.
func (p *pageCapture) buildResult() *Result {
	r := &p.result
	r.Links, r.Withheld = p.sortLinks(p.fetcher.Links())
	r.Indexes, r.Modified = p.fetcher.Feeds, p.fetcher.Modified
	r.Cookies = p.profile.Keep(p.withoutChoices(p.lastingCookies()))
	r.Learned = append(r.Learned, p.evidence.Learned()...)
	p.facts.Add(p.url.Site(), r.Learned)
	p.describeExchanges(r)
	if p.main != nil {
		p.describeChange(r)
		if !p.leftUnread {
			runs := p.novelty.Measure(p.page.Title+"\n"+p.text, p.url.String())
			r.Novelty += runs.New
			r.OwnContent += runs.Own
			r.Words, r.Passage = runs.All, runs.Passage
			r.Hints = p.hints()
		}
		r.Retry = r.Retry || p.mayDoBetter() || r.Throttled && p.page.Outcome != archive.Complete
		p.describeAvailability(r)
	}
	// Only now, since the state in these links would make the page seem to have changed.
	r.Links, r.Withheld = append(r.Links, p.forms.links...), append(r.Withheld, p.forms.withheld...)
	r.Flawed = p.page.Outcome == archive.Partial && slices.ContainsFunc(p.page.Problems, func(problem archive.Problem) bool {
		u, err := weburl.Parse(problem.URL)
		status := p.page.Resources[problem.URL].Status
		isTransfer := problem.Cause == archive.Unanswered || problem.Cause == archive.Broken
		isGateway := status == http.StatusBadGateway || status == http.StatusGatewayTimeout
		return problem.Gap && (isTransfer || isGateway) && err == nil && u.Site() == p.url.Site()
	})
	if p.request.Index {
		p.describeFeed(r)
	}
	p.describeAlternates(r)
	r.Page = p.page
	return r
}

func (p *pageCapture) describeExchanges(r *Result) {
	for _, x := range p.recording.Exchanges(0) {
		state := x.State()
		if state.Entry != nil && !state.Shared {
			r.Fetches = append(r.Fetches, Fetch{*state.Entry, x.Received()})
			if isContent(x, p.main) && !p.isAuxiliary(x) {
				r.Novelty += fileNovelty
				r.OwnContent += fileNovelty
			}
		}
		if isThrottling(x) && scope.HostOf(x.Request.URL) == scope.HostOf(p.url) && !slices.Contains(p.check, x) && !p.hasWaitedFor(x) {
			r.Throttled = true
			r.RetryAfter = max(r.RetryAfter, retryAfter(state.Response.Header.Get("Retry-After")))
		}
	}
}

// describeFeed gives a sitemap or a feed a page record only if its pages may be missing.
func (p *pageCapture) describeFeed(r *Result) {
	isClientError := p.page.Status >= http.StatusBadRequest && p.page.Status < http.StatusInternalServerError
	wasGuessedInVain := isClientError && p.url.Target == resources.SitemapPath
	r.Broken = p.page.Outcome != archive.Complete && !wasGuessedInVain && !r.Unasked
	if r.Broken {
		p.page.Outcome, p.page.Reason = archive.Skipped, archive.UnreadList+p.page.Reason
	}
}

// isContent reports whether x brought an image or a file that the collection did not have.
func isContent(x, main *recorder.Exchange) bool {
	state := x.State()
	isPage := state.Response.Header.MediaType() == "text/html" // though a link to it may look like a file's
	return state.Entry.Type == "response" && state.Response.Status == http.StatusOK && !isPage &&
		(x == main || state.Kind == recorder.Image || state.Kind == recorder.Media || state.Kind == recorder.File)
}

func isThrottling(x *recorder.Exchange) bool {
	response := x.State().Response
	return response != nil && (response.Status == http.StatusTooManyRequests || response.Status == http.StatusServiceUnavailable)
}

// isThrottled reports whether the page itself is only a request to come back later.
func (p *pageCapture) isThrottled() bool {
	return isThrottling(p.main) && p.main.State().Response.Header.Get("Retry-After") != ""
}

// mayDoBetter reports whether the page itself failed by what may be bad luck.
func (p *pageCapture) mayDoBetter() bool {
	if failure := p.main.State().Failure; failure != nil {
		return !failure.HostDown && (failure.Cause == archive.Unanswered || failure.Cause == archive.Broken && failure.Transient)
	}
	return isServerError(p.page.Status) || p.isSoftFailure
}

func retryAfter(field string) time.Duration {
	if seconds, err := strconv.ParseUint(field, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(field); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}
