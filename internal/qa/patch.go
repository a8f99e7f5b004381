package qa

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// maxRounds bounds the patches of one page. One round follows a chain of
// scripts to its end, but the replay after it may still take another turn.
const maxRounds = 4

// A patching is the rounds of one page.
type patching struct {
	*run
	page   *archive.Page
	result *Result

	// By likeness.
	tried, gaps map[string]bool
	setbacks    map[string]capture.Finding // what the live web said instead
}

// patch fetches what the sealed replay lacked, and returns the page and its sealed replay as they are afterwards.
func (r *run) patch(ctx context.Context, page *archive.Page, sealed *capture.Replay, result *Result) (*archive.Page, *capture.Replay, error) {
	own, err := r.Capturer.Collection().Page(page.ID)
	if err != nil {
		return nil, nil, err
	}
	p := &patching{run: r, page: page, result: result, tried: map[string]bool{}, gaps: map[string]bool{}, setbacks: map[string]capture.Finding{}}
	for round := range maxRounds {
		fetch := p.fetchMissing
		if due := p.isDue(sealed, round); round == 0 && own != nil && (own.Outcome == archive.Failed || own.Outcome == archive.Blocked) {
			fetch = p.captureAnew
		} else if !due {
			break
		}
		if err := r.hosts.inTurn(ctx, page.URL, fetch); err != nil {
			return nil, nil, err
		}
		if sealed, err = r.Capturer.Replay(ctx, capture.ReplayRequest{Archive: r.Archive, Page: p.page}); err != nil {
			return nil, nil, err
		}
	}
	p.account(sealed)
	if own != nil && (r.Verify || len(result.Patched) > 0) {
		p.page = amended(p.page, sealed, result.Patched)
		err = r.Capturer.Collection().WritePage(p.page)
	}
	return p.page, sealed, err
}

// isDue reports whether sealed lacks something that has not been tried.
func (p *patching) isDue(sealed *capture.Replay, round int) (due bool) {
	for _, f := range sealed.Findings {
		likeness := lookup.FuzzyKey(f.URL)
		due = due || f.Patchable && !p.tried[likeness] && (f.Gap || round == 0)
		p.tried[likeness], p.gaps[likeness] = true, p.gaps[likeness] || f.Gap
	}
	return due
}

func (p *patching) captureAnew(ctx context.Context) error {
	again, err := p.Capturer.Capture(ctx, capture.Request{URL: p.page.URL, ID: p.page.ID, Seed: p.page.Seed})
	if err != nil {
		return err
	}
	if p.page = &again.Page; p.page.Outcome == archive.Complete || p.page.Outcome == archive.Partial {
		p.result.Patched = append(p.result.Patched, p.page.URL)
		return nil
	}
	likeness := lookup.FuzzyKey(p.page.URL)
	p.gaps[likeness], p.setbacks[likeness] = true, capture.Finding{
		Kind: capture.Missing, URL: p.page.URL, Type: "document", Status: p.page.Status, Reason: p.page.Reason,
		Gone: p.page.Status == http.StatusNotFound || p.page.Status == http.StatusGone,
	}
	return nil
}

func (p *patching) fetchMissing(ctx context.Context) error {
	patched, err := p.Capturer.Replay(ctx, capture.ReplayRequest{Archive: p.Archive, Page: p.page, Patch: true})
	if err != nil {
		return err
	}
	p.result.Patched = append(p.result.Patched, patched.Patched...)
	for _, url := range patched.Patched {
		delete(p.setbacks, lookup.FuzzyKey(url))
	}
	for _, f := range patched.Findings {
		if f.Kind != capture.Loose && f.Kind != capture.TimeJump {
			p.setbacks[lookup.FuzzyKey(f.URL)] = f
		}
	}
	listed := p.URLs != nil && p.page.ID == p.page.URL
	if listed && slices.Contains(patched.Patched, p.page.URL) && extract.IsPage(patched.Page.MIME, nil) {
		p.page = &patched.Page // without a record, it would be in no report or WACZ
		return p.Capturer.Collection().WritePage(p.page)
	}
	return nil
}

// account says which gaps are gone for good, and why the others are left.
func (p *patching) account(sealed *capture.Replay) {
	for _, likeness := range slices.Sorted(maps.Keys(p.setbacks)) {
		if f := p.setbacks[likeness]; f.Gone && p.gaps[likeness] {
			f.Excuse = ""
			p.result.Gone = append(p.result.Gone, f)
		}
	}
	for i, f := range sealed.Findings {
		if setback, ok := p.setbacks[lookup.FuzzyKey(f.URL)]; ok && f.Gap && f.Patchable {
			sealed.Findings[i].Reason += "; on the live web, " + setback.Reason
		}
	}
}

// amended returns the page's record with the verdict, and without the problems that were mended.
func amended(page *archive.Page, sealed *capture.Replay, patched []string) *archive.Page {
	p := *page
	p.Verified = &archive.Verdict{Time: time.Now(), Gaps: len(gapsIn(sealed)), Patched: len(patched)}
	p.Problems = slices.DeleteFunc(slices.Clone(p.Problems), func(problem archive.Problem) bool { return slices.Contains(patched, problem.URL) })
	isGap := func(problem archive.Problem) bool { return problem.Gap }
	switch gaps := gapsIn(sealed); {
	case len(gaps) > 0 && p.Outcome == archive.Complete:
		p.Outcome, p.Reason = archive.Partial, "in replay, "+gaps[0].URL+" is missing"
	case len(gaps) == 0 && p.Outcome == archive.Partial && len(sealed.Shortfalls) == 0 && !slices.ContainsFunc(p.Problems, isGap):
		p.Outcome, p.Reason = archive.Complete, ""
	}
	return &p
}
