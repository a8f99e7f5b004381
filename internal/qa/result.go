package qa

import (
	"context"
	"slices"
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
	Outcome archive.Outcome `json:"outcome,omitempty"` // in the page's record, if it has one

	Gaps     int               `json:"gaps"`
	Findings []capture.Finding `json:"findings,omitempty"` // the gaps first

	GapsFound int               `json:"gaps_before"`
	Patched   []string          `json:"patched,omitempty"`
	Gone      []capture.Finding `json:"gone,omitempty"` // gaps that are no longer online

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
	result.GapsFound = len(gapsIn(replay))
	if r.Patch {
		if page, replay, err = r.patch(ctx, page, replay, result); err != nil {
			return nil, err
		}
	}
	result.addReplay(page, replay)
	if err := r.compareText(page, replay, result); err != nil {
		return nil, err
	}
	return result, r.compareScreenshots(page, replay, result)
}

func gapsIn(replay *capture.Replay) []capture.Finding {
	return slices.DeleteFunc(slices.Clone(replay.Findings), func(f capture.Finding) bool { return !f.Gap })
}

func (r *Result) warn(text string) { r.Hints = append(r.Hints, text) }

func (r *Result) addReplay(page *archive.Page, replay *capture.Replay) {
	r.Findings = gapsIn(replay)
	r.Gaps = len(r.Findings)
	r.Findings = append(r.Findings, slices.DeleteFunc(replay.Findings, func(f capture.Finding) bool { return f.Gap })...)
	r.Time = page.Time
	r.Outcome = page.Outcome
	if r.Title == "" {
		r.Title = replay.Page.Title
	}
	for _, limit := range replay.Shortfalls {
		r.warn("Not all of it was replayed: " + limit + ".")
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
