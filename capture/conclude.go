package capture

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// fileNovelty is what a picture or a file that the collection did not have counts for, in runs of words.
const fileNovelty = 5

// conclude returns what the crawl is to know of a page that has been judged.
func (j *job) conclude() *Result {
	r := &j.result
	r.Links, r.Withheld = j.sortLinks(j.completion.links())
	r.Cookies = j.profile.Keep(j.lastingCookies())
	r.Learned = append(r.Learned, j.guard.evidence.Learned()...)
	j.facts.add(j.url.Site(), r.Learned)
	for _, x := range j.visit.Exchanges(0) {
		state := x.State()
		if state.Entry != nil && !state.Shared {
			r.Fetches = append(r.Fetches, Fetch{*state.Entry, x.Received()})
			if isContent(x, j.main) && !j.completion.leads[x].aside {
				r.Novelty += fileNovelty
			}
		}
		if isThrottling(x) && scope.HostOf(x.Request.URL) == scope.HostOf(j.url) {
			r.Throttled, r.RetryAfter = true, max(r.RetryAfter, retryAfter(state.Head.Header.Get("Retry-After")))
		}
	}
	if j.main != nil {
		j.describeChange(r)
		r.Novelty += j.novelty.Measure(j.page.Title+" "+j.text, j.url.String())
		r.Retry = r.Retry || j.mayDoBetter() || r.Throttled && j.page.Outcome != archive.Complete
	}
	r.Flawed = j.page.Outcome == archive.Partial && slices.ContainsFunc(j.page.Problems, func(p archive.Problem) bool {
		u, err := weburl.Parse(p.URL)
		return p.Gap && (p.Cause == archive.Unanswered || p.Cause == archive.Broken) && err == nil && u.Site() == j.url.Site()
	})
	if j.request.Index {
		absent := j.page.Status >= http.StatusBadRequest && j.page.Status < http.StatusInternalServerError && j.url.Target == sitemapPath
		if r.Broken = j.page.Outcome != archive.Complete && !absent && !r.Unasked; r.Broken {
			j.page.Outcome, j.page.Reason = archive.Skipped, "a sitemap or a feed whose pages may be missing: "+j.page.Reason
		}
	}
	r.Page = j.page
	return r
}

// isContent reports whether x brought a picture or a file whose like the collection did not have.
func isContent(x, main *recorder.Exchange) bool {
	state := x.State()
	isFile := x == main && state.Head.Header.MediaType() != "text/html"
	return state.Entry.Type == "response" && state.Head.Status == http.StatusOK &&
		(isFile || state.Kind == recorder.Image || state.Kind == recorder.Media || state.Kind == recorder.File)
}

func isThrottling(x *recorder.Exchange) bool {
	head := x.State().Head
	return head != nil && (head.Status == http.StatusTooManyRequests || head.Status == http.StatusServiceUnavailable)
}

// isThrottled reports whether the page itself is only a request to come back later.
func (j *job) isThrottled() bool {
	return isThrottling(j.main) && j.main.State().Head.Header.Get("Retry-After") != ""
}

// mayDoBetter reports whether the page itself failed by what may be bad luck.
func (j *job) mayDoBetter() bool {
	if fault := j.main.State().Failure; fault != nil {
		return !fault.HostDown && (fault.Cause == archive.Unanswered || fault.Cause == archive.Broken && fault.Transient)
	}
	return j.page.Status >= http.StatusInternalServerError && j.page.Status != http.StatusNotImplemented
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
