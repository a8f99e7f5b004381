package qa

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// maxRounds limits the patches of one page. One round follows a chain of
// scripts to its end, but the replay after it may request other URLs.
const maxRounds = 4

// A pagePatch is the state of one page over its rounds of patching.
type pagePatch struct {
	*run
	page   *archive.Page
	result *Result

	// The keys are lookup.FuzzyKey of a URL.
	tried, gaps  map[string]bool
	liveFailures map[string]capture.Finding // why the live web did not supply it
}

// patch fetches what is missing in the offline replay. It returns the page and its offline replay as they are afterwards.
func (r *run) patch(
	ctx context.Context, page *archive.Page, offline *capture.Replay, result *Result,
) (*archive.Page, *capture.Replay, error) {
	stored, err := r.Capturer.Collection().Page(page.ID) // nil if the page is in another archive
	if err != nil {
		return nil, nil, err
	}
	captureFailed := stored != nil && (stored.Outcome == archive.Failed || stored.Outcome == archive.Blocked)
	p := &pagePatch{
		run: r, page: page, result: result,
		tried: map[string]bool{}, gaps: map[string]bool{}, liveFailures: map[string]capture.Finding{},
	}
	for round := range maxRounds {
		hasUntried := p.markTried(offline.Findings, round)
		fetch := p.fetchMissing
		if round == 0 && captureFailed {
			fetch = p.captureAgain
		} else if !hasUntried {
			break
		}
		if err := r.withHostLimit(ctx, page.URL, fetch); err != nil {
			return nil, nil, err
		}
		if offline, err = r.Capturer.Replay(ctx, capture.ReplayRequest{Archive: r.Archive, Page: p.page}); err != nil {
			return nil, nil, err
		}
	}
	p.explainGaps(offline)
	if stored != nil && (r.Verify || len(result.Patched) > 0) {
		p.page = withVerdict(p.page, offline, result.Patched)
		err = r.Capturer.Collection().WritePage(p.page)
	}
	return p.page, offline, err
}

// withHostLimit keeps patches as polite as a crawl.
func (r *run) withHostLimit(ctx context.Context, url string, fetch func(context.Context) error) error {
	u, err := weburl.Parse(url)
	if err != nil {
		return err
	}
	release, err := r.hosts.Acquire(ctx, scope.HostOf(u), max(1, r.PerHost))
	if err != nil {
		return err
	}
	defer release()
	return fetch(ctx)
}

// markTried notes the findings, and reports whether a new one is worth a round. After the first round, only a gap is.
func (p *pagePatch) markTried(findings []capture.Finding, round int) (hasUntried bool) {
	for _, f := range findings {
		key := lookup.FuzzyKey(f.URL)
		if f.Patchable && !p.tried[key] && (f.Gap || round == 0) {
			hasUntried = true
		}
		p.tried[key] = true
		if f.Gap {
			p.gaps[key] = true
		}
	}
	return hasUntried
}

func (p *pagePatch) captureAgain(ctx context.Context) error {
	again, err := p.Capturer.Capture(ctx, capture.Request{URL: p.page.URL, ID: p.page.ID, Seed: p.page.Seed})
	if err != nil {
		return err
	}
	p.page = &again.Page
	if p.page.Outcome == archive.Complete || p.page.Outcome == archive.Partial {
		p.result.Patched = append(p.result.Patched, p.page.URL)
		return nil
	}
	key := lookup.FuzzyKey(p.page.URL)
	p.gaps[key] = true
	p.liveFailures[key] = capture.Finding{
		Kind: capture.Missing, URL: p.page.URL, Type: "document", Status: p.page.Status, Reason: p.page.Reason,
		Gone: p.page.Status == http.StatusNotFound || p.page.Status == http.StatusGone,
	}
	return nil
}

func (p *pagePatch) fetchMissing(ctx context.Context) error {
	patched, err := p.Capturer.Replay(ctx, capture.ReplayRequest{Archive: p.Archive, Page: p.page, Patch: true})
	if err != nil {
		return err
	}
	p.result.Patched = append(p.result.Patched, patched.Patched...)
	for _, url := range patched.Patched {
		delete(p.liveFailures, lookup.FuzzyKey(url))
	}
	for _, f := range patched.Findings {
		if f.Kind != capture.Fuzzy && f.Kind != capture.TimeJump {
			p.liveFailures[lookup.FuzzyKey(f.URL)] = f
		}
	}
	hasNoRecord := p.URLs != nil && p.page.ID == p.page.URL
	if hasNoRecord && slices.Contains(patched.Patched, p.page.URL) && extract.IsPage(patched.Page.MIME, nil) {
		p.page = &patched.Page // without a record, it would be in no report or WACZ
		return p.Capturer.Collection().WritePage(p.page)
	}
	return nil
}

// explainGaps lists the gaps that are no longer online, and says why the others remain.
func (p *pagePatch) explainGaps(offline *capture.Replay) {
	for _, key := range slices.Sorted(maps.Keys(p.liveFailures)) {
		if f := p.liveFailures[key]; f.Gone && p.gaps[key] {
			f.Excuse = ""
			p.result.Gone = append(p.result.Gone, f)
		}
	}
	for i, f := range offline.Findings {
		if failure, ok := p.liveFailures[lookup.FuzzyKey(f.URL)]; ok && f.Gap && f.Patchable {
			offline.Findings[i].Reason += "; on the live web, " + failure.Reason
		}
	}
}

// withVerdict returns the page's record with the verdict, and without the problems that were patched.
func withVerdict(page *archive.Page, offline *capture.Replay, patched []string) *archive.Page {
	p := *page
	gaps := gapsIn(offline)
	p.Verified = &archive.Verdict{Time: time.Now(), Gaps: len(gaps), Patched: len(patched)}
	isPatched := func(problem archive.Problem) bool { return slices.Contains(patched, problem.URL) }
	p.Problems = slices.DeleteFunc(slices.Clone(p.Problems), isPatched)
	isGap := func(problem archive.Problem) bool { return problem.Gap }
	switch {
	case len(gaps) > 0 && p.Outcome == archive.Complete:
		p.Outcome, p.Reason = archive.Partial, "in replay, "+gaps[0].URL+" is missing"
	case len(gaps) == 0 && p.Outcome == archive.Partial && len(offline.Shortfalls) == 0 && !slices.ContainsFunc(p.Problems, isGap):
		p.Outcome, p.Reason = archive.Complete, ""
	}
	return &p
}
