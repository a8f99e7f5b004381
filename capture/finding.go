package capture

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// distant is how far in time from its page the target of a refresh may be before the reader is said to jump.
const distant = 24 * time.Hour

// A FindingKind says what is the matter with a resource in replay.
type FindingKind string

// The kinds of finding.
const (
	Missing   FindingKind = "missing"   // the archive has nothing for it; in a patch, nor has the live web
	Errored   FindingKind = "error"     // it is archived as an error
	Truncated FindingKind = "truncated" // only a part of it is archived
	Loose     FindingKind = "loose"     // it was matched without its cache busters
	TimeJump  FindingKind = "time-jump" // a refresh leads to a capture from a distant time
)

// A Finding is a request that a replay could not answer just so.
type Finding struct {
	Kind    FindingKind `json:"kind"`
	URL     string      `json:"url"`
	Method  string      `json:"method,omitempty"` // if not GET
	Type    string      `json:"type,omitempty"`
	AskedBy string      `json:"asked_by,omitempty"` // the document, style sheet or manifest
	Status  int         `json:"status,omitempty"`
	Reason  string      `json:"reason"`

	Gap       bool   `json:"gap,omitempty"`    // a reader would miss it
	Excuse    string `json:"excuse,omitempty"` // why a reader would not
	Patchable bool   `json:"patchable,omitempty"`
	Gone      bool   `json:"-"` // in a patch: the live web has it no more, so another try is of no use
}

// A gapJudge tells the findings that matter from the false alarms.
type gapJudge struct {
	*job
	recorded map[string]archive.Problem // at capture, by likeness
	withheld map[string]bool
	told     map[string]bool
}

func newGapJudge(j *job) *gapJudge {
	g := &gapJudge{job: j, recorded: map[string]archive.Problem{}, withheld: withheld(j.original), told: map[string]bool{}}
	for _, problem := range j.original.Problems {
		g.recorded[lookup.FuzzyKey(problem.URL)] = problem
	}
	return g
}

func (g *gapJudge) findingOf(x *recorder.Exchange) (Finding, bool) {
	f := Finding{URL: x.Request.URL.String(), Type: string(x.State().Kind), AskedBy: x.Request.Header.Get("Referer")}
	if l := g.completion.leads[x]; l.referer != nil {
		f.AskedBy = l.referer.String()
	}
	if x.Request.Method != http.MethodGet {
		f.Method = x.Request.Method
	}
	g.classify(x, &f)
	likeness := lookup.FuzzyKey(f.URL)
	key := fmt.Sprint(f.Kind, f.Method, likeness)
	if f.Kind == "" || g.told[key] {
		return f, false
	}
	g.told[key] = true
	if f.Kind != Loose && f.Kind != TimeJump {
		f.Excuse = g.excuse(x, f)
		f.Gap, f.Patchable = f.Excuse == "", f.Patchable && !g.withheld[likeness]
	}
	return f, true
}

func (g *gapJudge) classify(x *recorder.Exchange, f *Finding) {
	state := x.State()
	stored := state.Replayed
	if state.Head != nil {
		f.Status = state.Head.Status
	}
	switch {
	case state.Failure != nil && state.Failure.Deliberate:
	case state.Head == nil:
		f.Kind, f.Reason, f.Patchable = Missing, state.Failure.Reason, state.Failure.Cause == archive.Missing
		f.Gone = state.Failure.HostDown && state.Failure.Cause != archive.Refused
	case f.Status >= http.StatusBadRequest:
		f.Kind, f.Reason, f.Patchable = Errored, describeStatus(f.Status), stored != nil && stored.Broken
		f.Gone = stored == nil && (f.Status == http.StatusNotFound || f.Status == http.StatusGone)
	case state.Failure != nil:
		f.Kind, f.Reason = Truncated, state.Failure.Reason
	case stored == nil:
	case stored.Broken:
		f.Kind, f.Reason, f.Patchable = Truncated, "its record is truncated: "+cmp.Or(stored.Entry.Truncated, "it holds one range"), true
	case g.isRefreshTarget(x) && stored.Entry.Time.Sub(g.original.Time).Abs() > distant:
		f.Kind, f.Reason = TimeJump, "the page sends its reader on to a capture of "+stored.Entry.Time.UTC().Format(time.DateOnly)
	case stored.Fuzzy:
		f.Kind, f.Reason = Loose, "it was answered with "+stored.Entry.URL
	}
}

func (g *gapJudge) isRefreshTarget(x *recorder.Exchange) bool {
	followed := x == g.main && !x.State().Own // at once, by the browser
	return followed || g.completion.leads[x].kind == extract.Refresh
}

func (g *gapJudge) isAfterVisit(e *archive.Entry) bool {
	return e != nil && g.original.Seconds > 0 && e.Time.Sub(g.original.Time).Seconds() > g.original.Seconds
}

// excuse returns why a reader would not miss x, or "".
func (g *gapJudge) excuse(x *recorder.Exchange, f Finding) string {
	state, l := x.State(), g.completion.leads[x]
	recorded, wasProblem := g.recorded[lookup.FuzzyKey(f.URL)]
	held, wasHeld := g.original.Resources[f.URL]
	switch {
	case x == g.main && (f.Kind == Missing || f.Patchable) && !g.withheld[lookup.FuzzyKey(f.URL)]:
		return ""
	case f.Kind == Errored && wasHeld && held.Status < http.StatusBadRequest && g.isAfterVisit(state.Entry):
		return "" // the page had it, and its record is lost
	case f.Kind == Errored && (f.Status < http.StatusInternalServerError && f.Status != http.StatusTooManyRequests || wasProblem):
		return "the live site answered so too"
	case state.Kind == recorder.Beacon, trackers.Match(x.Request.URL) && !wasHeld:
		return "it is a tracker's"
	case wasProblem && (f.Kind == Missing && recorded.Cause != archive.Broken || recorded.Cause == archive.Cut || !recorded.Gap):
		return "the capture recorded it: " + recorded.Reason
	case wasHeld && held.Status < http.StatusBadRequest:
		return ""
	case g.completion.media.spare[f.URL]:
		return "replay tools play another rendition, or it is of a live stream"
	case l.optional, !state.Own && x.Request.URL.Path() == "/favicon.ico":
		return "the page is whole without it"
	case state.Own && g.page.Route == string(Browser) && state.Kind != recorder.Media && !l.tile && l.kind != extract.Plugin && l.kind != extract.Refresh:
		return "it is named, but this browser did not ask for it"
	}
	return ""
}
