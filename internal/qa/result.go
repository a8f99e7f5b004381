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
	Gone      []capture.Finding `json:"gone,omitempty"` // gaps that the live web has nothing for any more

	// The rest are hints, and no gaps.
	Hints              []string `json:"hints,omitempty"`
	NewScriptErrors    []string `json:"new_script_errors,omitempty"`
	SpreadSeconds      int64    `json:"spread_seconds"` // between the page and the part furthest from it in time
	ScreenshotLikeness *float64 `json:"screenshot_likeness,omitempty"`
	TextLikeness       *float64 `json:"text_likeness,omitempty"`
	Captured           string   `json:"captured,omitempty"` // a picture, relative to the results
	Replayed           string   `json:"replayed,omitempty"`
}

func (r *run) check(ctx context.Context, page *archive.Page) (*Result, error) {
	result := &Result{ID: page.ID, URL: page.URL, Time: page.Time, Title: page.Title}
	if _, err := weburl.Parse(page.URL); err != nil {
		result.Hints = []string{"It was not replayed: " + err.Error()}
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
	result.take(page, replay)
	return result, r.compare(page, replay, result)
}

func gapsIn(replay *capture.Replay) []capture.Finding {
	return slices.DeleteFunc(slices.Clone(replay.Findings), func(f capture.Finding) bool { return !f.Gap })
}

func (r *Result) take(page *archive.Page, replay *capture.Replay) {
	r.Findings = gapsIn(replay)
	r.Gaps = len(r.Findings)
	r.Findings = append(r.Findings, slices.DeleteFunc(replay.Findings, func(f capture.Finding) bool { return f.Gap })...)
	if r.Time, r.Outcome = page.Time, page.Outcome; r.Title == "" {
		r.Title = replay.Page.Title
	}
	for _, shortfall := range replay.Shortfalls {
		r.Hints = append(r.Hints, "Not all of it was replayed: "+shortfall+".")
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
		r.Hints = append(r.Hints, "Its parts were captured up to "+span(r.SpreadSeconds)+" from it.")
	}
	for _, f := range r.Findings {
		if f.Kind == capture.TimeJump {
			r.Hints = append(r.Hints, "A jump in time: "+f.Reason+", "+f.URL)
		}
	}
}
