package qa

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Result is what QA found of one page: after patching, if it patched.
type Result struct {
	ID      string          `json:"pageid"`
	URL     string          `json:"url"`
	Time    time.Time       `json:"ts"`
	Title   string          `json:"title,omitempty"`
	Outcome archive.Outcome `json:"outcome,omitempty"` // if Copal captured the page

	Replaces string `json:"replaces,omitempty"` // the ID of the failed or blocked capture for which a patch made this one

	Gaps     int               `json:"gaps"`
	Findings []capture.Finding `json:"findings,omitempty"` // the gaps first

	GapsFound int               `json:"gaps_before"`
	Patched   []string          `json:"patched,omitempty"`
	Gone      []capture.Finding `json:"gone,omitempty"` // gaps that are no longer online

	ViewerFaults []string `json:"viewer_faults,omitempty"` // what fails only in the readers' viewer
	InViewer     string   `json:"in_viewer,omitempty"`     // a screenshot of that

	// The rest are warnings, not gaps.
	Hints              []string `json:"hints,omitempty"`
	NewScriptErrors    []string `json:"new_script_errors,omitempty"`
	SpreadSeconds      int64    `json:"spread_seconds"` // between the page and the part furthest from it in time
	ScreenshotLikeness *float64 `json:"screenshot_likeness,omitempty"`
	TextLikeness       *float64 `json:"text_likeness,omitempty"`
	Captured           string   `json:"captured,omitempty"` // a screenshot, relative to the results
	Replayed           string   `json:"replayed,omitempty"`
}

func (r *run) check(ctx context.Context, page *archive.Page) (*Result, error) {
	result := &Result{ID: page.ID, URL: page.URL, Time: page.Time, Title: page.Title}
	if _, err := weburl.Parse(page.URL); err != nil {
		result.warn("It was not replayed: " + err.Error())
		return result, nil
	}
	replay, err := r.Capturer.Replay(ctx, capture.ReplayRequest{Archive: r.Archive, Page: page})
	if err != nil {
		return nil, err
	}
	findings := findingsOf(page, replay)
	result.GapsFound = len(gapsIn(findings))
	if r.Patch && (page.Outcome == "" || page.Outcome.HasPage()) {
		if page, replay, err = r.patch(ctx, page, replay, result); err != nil {
			return nil, err
		}
	} else {
		replay.Findings = findings
	}
	result.addReplay(page, replay)
	if earlier := r.retried[page.URL]; earlier != nil && earlier.ID != page.ID {
		result.addRetry(page, earlier)
	}
	if err := r.checkViewer(ctx, page, replay, result); err != nil {
		return nil, err
	}
	if err := r.compareText(page, replay, result); err != nil {
		return nil, err
	}
	return result, r.compareScreenshots(page, replay, result)
}

// Verdict returns the page's outcome or, for another tool's page, the one that its gaps amount to.
func (r *Result) Verdict() archive.Outcome {
	switch {
	case r.Outcome != "":
		return r.Outcome
	case r.Gaps == 0:
		return archive.Complete
	case r.Findings[0].Kind == capture.Denied:
		return archive.Blocked
	}
	return archive.Partial
}

func (r *Result) warn(text string) { r.Hints = append(r.Hints, text) }

func (r *Result) addReplay(page *archive.Page, replay *capture.Replay) {
	r.Findings, r.Gaps = replay.Findings, len(gapsIn(replay.Findings))
	r.Time = page.Time
	r.Outcome = page.Outcome
	if r.Gaps > 0 && r.Outcome == archive.Complete {
		r.Outcome = archive.Partial
	}
	if r.Title == "" {
		r.Title = replay.Page.Title
	}
	for _, limit := range replay.Shortfalls {
		if !strings.Contains(page.Reason, limit) {
			r.warn("Not all of it was replayed: " + limit + ".")
		}
	}
	for _, thrown := range replay.Page.ScriptErrors {
		if !slices.Contains(page.ScriptErrors, thrown) {
			r.NewScriptErrors = append(r.NewScriptErrors, thrown)
		}
	}
	if !replay.Earliest.IsZero() {
		r.SpreadSeconds = int64(max(page.Time.Sub(replay.Earliest), replay.Latest.Sub(page.Time)).Seconds())
	}
	if r.SpreadSeconds > daySeconds {
		r.warn("Its parts were captured up to " + formatSeconds(r.SpreadSeconds) + " from it.")
	}
	for _, f := range r.Findings {
		if f.Kind == capture.TimeJump {
			r.warn("A jump in time: " + f.Reason + ", " + f.URL)
		}
	}
}
