package qa

import (
	"cmp"
	"context"
	"maps"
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
	page       *archive.Page
	result     *Result
	isFinished bool // a round has taken the page to its end, with no limit in the way

	// The keys are lookup.FuzzyKey of a URL.
	tried, gaps  map[string]bool
	liveFailures map[string]capture.Finding // why the live web did not supply it
}

// patch fetches what is missing in the offline replay. It returns the page and its offline replay as they are afterwards.
func (r *run) patch(
	ctx context.Context, page *archive.Page, offline *capture.Replay, result *Result,
) (_ *archive.Page, _ *capture.Replay, err error) {
	p := &pagePatch{
		run: r, page: revised(page, offline, false), result: result,
		tried: map[string]bool{}, gaps: map[string]bool{}, liveFailures: map[string]capture.Finding{},
	}
	for round := 0; round < maxRounds && p.markTried(findingsOf(p.page, offline), round); round++ {
		if err := r.withHostLimit(ctx, page.URL, p.fetchMissing); err != nil {
			return nil, nil, err
		}
		if offline, err = r.Capturer.Replay(ctx, capture.ReplayRequest{Archive: r.Archive, Page: p.page}); err != nil {
			return nil, nil, err
		}
		p.page = revised(p.page, offline, p.isFinished)
	}
	offline.Findings = findingsOf(p.page, offline)
	p.explainGaps(offline.Findings)
	return p.page, offline, p.save(page)
}

// save writes the page's record again, if the patch has anything to add to it.
func (p *pagePatch) save(before *archive.Page) error {
	if before.Outcome == "" {
		return nil
	}
	stored, err := p.Capturer.Collection().Page(before.ID)
	if err != nil {
		return err
	}
	stored = cmp.Or(stored, before) // which is in another collection
	if !p.Verify && len(p.result.Patched) == 0 && stored.Outcome == p.page.Outcome && stored.Reason == p.page.Reason {
		return nil
	}
	patched := len(p.result.Patched)
	if stored.Verified != nil {
		patched += stored.Verified.Patched
	}
	p.page.Verified = &archive.Verdict{Time: time.Now(), Gaps: len(p.page.Lacks()), Patched: max(patched, len(p.page.Mends()))}
	return p.Capturer.Collection().WritePage(p.page)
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

func (p *pagePatch) fetchMissing(ctx context.Context) error {
	patched, err := p.Capturer.Replay(ctx, capture.ReplayRequest{Archive: p.Archive, Page: p.page, Patch: true})
	if err != nil {
		return err
	}
	p.result.Patched = append(p.result.Patched, patched.Patched...)
	isAsThorough := patched.Page.Route == string(capture.Browser) || patched.Page.Route == p.page.Route
	p.isFinished = isAsThorough && len(patched.Shortfalls) == 0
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
func (p *pagePatch) explainGaps(findings []capture.Finding) {
	for _, key := range slices.Sorted(maps.Keys(p.liveFailures)) {
		if f := p.liveFailures[key]; f.Gone && p.gaps[key] {
			f.Excuse = ""
			p.result.Gone = append(p.result.Gone, f)
		}
	}
	for i, f := range findings {
		if failure, ok := p.liveFailures[lookup.FuzzyKey(f.URL)]; ok && f.Gap && f.Patchable {
			findings[i].Reason += "; on the live web, " + failure.Reason
		}
	}
}
