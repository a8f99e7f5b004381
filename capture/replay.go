package capture

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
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
	Patched    []string // the URLs that a patch got a complete, good response from
	Shortfalls []string // the limits that cut the replay short

	Served     map[string]archive.Entry // by URL: the good responses that came from the archive
	Screenshot []byte                   // a PNG, if the page went to the browser
	Text       string

	Earliest, Latest time.Time // of the captures that the page is put together from
}

// Replay loads a page from an archive, with its behaviors, and says what it lacks.
// An error means what it does for Capture.
func (c *Capturer) Replay(ctx context.Context, r ReplayRequest) (*Replay, error) {
	if r.Patch && c.collection == nil {
		return nil, errors.New("a patch needs a collection to go into")
	}
	source := &archiveSource{ReplayRequest: r}
	p, err := c.newPageCapture(Request{URL: r.Page.URL, ID: r.Page.ID, Seed: r.Page.Seed}, source)
	if err != nil {
		return nil, err
	}
	if r.Page.Anonymous {
		p.makeAnonymous()
	}
	p.replayPost(r.Page)
	judged, err := p.run(ctx, recorder.Page{Decide: p.guard.Decide}, p.readLinksAhead, p.route, p.render, p.askForGaps(r.Page))
	if err != nil {
		return nil, err
	}
	replay := &Replay{
		Page: p.page, Text: p.text, Screenshot: source.screenshot,
		Findings: judged.Findings(r.Page), Shortfalls: append(p.log.PartialReasons, formShortfalls(r.Page)...),
		Served: map[string]archive.Entry{},
	}
	for _, x := range judged.Exchanges {
		replay.addExchange(x)
	}
	if r.Patch {
		return replay, c.collection.Sync()
	}
	return replay, nil
}

// askForGaps asks for what the capture missed, since the page may not ask for it again.
func (p *pageCapture) askForGaps(original *archive.Page) step {
	return func(context.Context) error {
		for _, gap := range original.Problems {
			u, err := weburl.Parse(gap.URL)
			wasSent := gap.Cause != archive.Refused && gap.Cause != archive.Missing && gap.Pattern == ""
			if err == nil && gap.Gap && gap.Method == "" && wasSent && original.Outcome == archive.Partial {
				p.fetcher.FetchRequired(u, recorder.Kind(gap.Type))
			}
		}
		return nil
	}
}

// addExchange notes when x was captured or, if it was fetched just now, that it is patched.
func (r *Replay) addExchange(x *recorder.Exchange) {
	state, url := x.State(), x.Request.URL.String()
	if state.Entry == nil || state.Entry.Time.IsZero() {
		return
	}
	if state.Replayed == nil {
		isGood := !state.Shared && state.Failure == nil && state.Response.Status < http.StatusBadRequest
		if isGood && !slices.Contains(r.Patched, url) {
			r.Patched = append(r.Patched, url)
		}
		return
	}
	if state.Failure == nil && state.Response.Status < http.StatusBadRequest && !state.Replayed.Broken {
		r.Served[url] = *state.Entry
	}
	if at := state.Entry.Time; r.Earliest.IsZero() || at.Before(r.Earliest) {
		r.Earliest = at
	}
	if at := state.Entry.Time; at.After(r.Latest) {
		r.Latest = at
	}
}
