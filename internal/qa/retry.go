package qa

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
)

// followUps is what a patch has left to do once it has been through its pages.
type followUps struct {
	checked  map[string]bool          // by page ID, over resumes
	retry    map[string]*archive.Page // the failed and blocked pages, by URL
	retried  map[string]*archive.Page // those of them that have a new capture
	captured []string                 // the IDs of the new captures
	patched  map[string]bool          // the URLs that were fetched
	worsened []string                 // the URLs of pages that are incomplete now, which a crawl may count as complete
}

func newFollowUps() followUps {
	return followUps{
		checked: map[string]bool{}, retry: map[string]*archive.Page{}, retried: map[string]*archive.Page{}, patched: map[string]bool{},
	}
}

func (f *followUps) noteResult(result *Result) {
	f.checked[result.ID] = true
	for _, url := range result.Patched {
		f.patched[url] = true
	}
	if result.Gaps > 0 {
		f.worsened = append(f.worsened, result.URL)
	}
}

// followUp captures the failed and blocked pages again, with what they link to. It then mends the
// other pages that lacked what was patched, and brings the counts of the collection's crawl up to date.
func (r *run) followUp(ctx context.Context) error {
	if err := r.retryInCrawl(ctx); err != nil {
		return err
	}
	if err := r.retryAlone(ctx); err != nil {
		return err
	}
	if err := r.checkIDs(ctx, r.afterRetries()); err != nil {
		return err
	}
	sharers, err := r.pagesLackingPatched()
	if err != nil {
		return err
	}
	r.summary.Of += len(sharers)
	if err := r.checkIDs(ctx, sharers); err != nil {
		return err
	}
	return r.patchCrawl(ctx, coordinator.Patch{Revised: r.worsened})
}

func (r *run) retryInCrawl(ctx context.Context) error {
	if len(r.retry) == 0 {
		return nil
	}
	isWanted := func(page *archive.Page) bool { return r.retry[page.URL] != nil }
	return r.patchCrawl(ctx, coordinator.Patch{Retry: isWanted})
}

func (r *run) patchCrawl(ctx context.Context, patch coordinator.Patch) error {
	patch.Rules, patch.PerHost, patch.Delay, patch.Concurrency = r.CrawlRules, r.PerHost, r.Delay, r.Capturer.Concurrency("")
	patch.OnPage = r.addCapture
	progress, err := patch.Run(ctx, r.Capturer.Collection(), r.Capturer.Capture)
	if errors.Is(err, coordinator.ErrNoRules) {
		return nil
	}
	if err == nil && r.OnCrawl != nil {
		r.OnCrawl(progress)
	}
	return err
}

// retryAlone is for the pages that no crawl has captured again.
func (r *run) retryAlone(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Capturer.Concurrency(""))
	for _, page := range r.leftToRetry() {
		if page.Form != nil || page.Term != "" { // only its crawl knows how to ask for it
			continue
		}
		group.Go(func() error {
			return r.withHostLimit(ctx, page.URL, func(ctx context.Context) error {
				again, err := r.Capturer.Capture(ctx, capture.Request{URL: page.URL, Seed: page.Seed})
				if err == nil {
					r.addCapture(&again.Page)
				}
				return err
			})
		})
	}
	return group.Wait()
}

func (r *run) leftToRetry() []*archive.Page {
	return slices.DeleteFunc(slices.Collect(maps.Values(r.retry)), func(page *archive.Page) bool { return r.retried[page.URL] != nil })
}

// addCapture takes in a page that has been captured again, or that such a page leads to.
func (r *run) addCapture(page *archive.Page) {
	r.mu.Lock()
	defer r.mu.Unlock()
	earlier := r.retry[page.URL]
	switch {
	case page.Outcome == archive.Skipped && (earlier == nil || !isGone(page)):
		return
	case earlier == nil:
		r.summary.Of++
	default:
		r.retried[page.URL] = earlier
	}
	r.captured = append(r.captured, page.ID)
}

func isGone(page *archive.Page) bool {
	return page.Status == http.StatusNotFound || page.Status == http.StatusGone
}

// afterRetries returns the new captures, and the old ones that have none.
func (r *run) afterRetries() []string {
	ids := slices.Clone(r.captured)
	for _, page := range r.leftToRetry() {
		ids = append(ids, page.ID)
	}
	return ids
}

// pagesLackingPatched returns the IDs of the pages that were not checked, and lack something that was patched.
func (r *run) pagesLackingPatched() (ids []string, err error) {
	if len(r.patched) == 0 || r.Pages == nil && r.Sample == 0 {
		return nil, nil
	}
	wasPatched := func(problem archive.Problem) bool {
		return r.patched[problem.URL] && (problem.Gap || !problem.Mended.IsZero())
	}
	for page, err := range r.Archive.Pages() {
		if errors.Is(err, archive.ErrStore) {
			return nil, err
		}
		if err == nil && !r.checked[page.ID] && !page.Replaced && page.Outcome.HasPage() && slices.ContainsFunc(page.Problems, wasPatched) {
			ids = append(ids, page.ID)
		}
	}
	return ids, nil
}

func (r *run) checkIDs(ctx context.Context, ids []string) error {
	return r.checkAll(ctx, func(yield func(*archive.Page, error) bool) {
		for _, id := range ids {
			if page, err := r.Archive.Page(id); (page != nil || err != nil) && !yield(page, err) {
				return
			}
		}
	})
}

// addRetry tells in a new capture's result what has become of the one that it replaces.
func (r *Result) addRetry(page, earlier *archive.Page) {
	r.Replaces = earlier.ID
	switch {
	case page.Outcome.HasPage():
		r.GapsFound++
		r.Patched = append([]string{page.URL}, r.Patched...)
	case isGone(page):
		r.GapsFound = 1
		r.Gone = []capture.Finding{{Kind: capture.Missing, URL: page.URL, Type: "document", Status: page.Status, Reason: page.Reason}}
	}
}
