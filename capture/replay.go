package capture

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// A ReplayRequest asks for an archived page to be loaded as a live one would be.
type ReplayRequest struct {
	Archive *archive.Reader
	Page    *archive.Page // only URL and Time need be set

	// Patch has what is missing or broken fetched from the live web, into the
	// Capturer's collection. Without it, no request leaves the machine.
	Patch bool
}

// A Replay is what came of a ReplayRequest.
type Replay struct {
	Page       archive.Page // as it is in replay
	Findings   []Finding
	Patched    []string // the URLs that a patch got a whole, good answer from
	Shortfalls []string // the limits that cut the replay short
	Screenshot []byte   // a PNG, if the page went to the browser
	Text       string

	Earliest, Latest time.Time // of the captures that the page is put together from
}

// Replay loads a page from an archive, with its behaviors, and says what it lacks.
// An error means what it does for Capture.
func (c *Capturer) Replay(ctx context.Context, r ReplayRequest) (*Replay, error) {
	if r.Patch && c.collection == nil {
		return nil, errors.New("a patch needs a collection to go into")
	}
	j, err := c.newJob(Request{URL: r.Page.URL, ID: r.Page.ID, Seed: r.Page.Seed})
	if err != nil {
		return nil, err
	}
	j.original, j.replay = r.Page, new(Replay)
	j.page.Anonymous = r.Page.Anonymous
	j.replaySearch()
	visit := recorder.Page{Replay: lookup.New(r.Archive, r.Page), Offline: !r.Patch, Withheld: withheld(r.Page)}
	if err := j.run(ctx, visit); err != nil {
		return nil, err
	}
	j.replay.Page, j.replay.Text, j.replay.Shortfalls = j.page, j.text, j.shortfalls
	j.accountForReplay()
	if r.Patch {
		return j.replay, c.collection.Sync()
	}
	return j.replay, nil
}

// withheld returns the likenesses of what the capture left out on purpose, and a patch should too.
func withheld(page *archive.Page) map[string]bool {
	urls := map[string]bool{}
	for _, p := range page.Problems {
		byRule := p.Cause == archive.Refused && !p.Gap && p.Pattern == "" && !strings.Contains(p.Reason, "--allow-private")
		if byRule || p.Cause == archive.Cut && !p.Gap {
			urls[lookup.FuzzyKey(p.URL)] = true
		}
	}
	return urls
}

func (j *job) accountForReplay() {
	r, judge := j.replay, newGapJudge(j)
	for _, x := range j.visit.Exchanges(0) {
		state, url := x.State(), x.Request.URL.String()
		if finding, ok := judge.findingOf(x); ok {
			r.Findings = append(r.Findings, finding)
		}
		switch {
		case state.Entry == nil || state.Entry.Time.IsZero():
		case state.Replayed == nil && !state.Shared && state.Failure == nil && state.Head.Status < 400 && !slices.Contains(r.Patched, url):
			r.Patched = append(r.Patched, url)
		case state.Replayed != nil:
			if at := state.Entry.Time; r.Earliest.IsZero() || at.Before(r.Earliest) {
				r.Earliest = at
			}
			if at := state.Entry.Time; at.After(r.Latest) {
				r.Latest = at
			}
		}
	}
}
