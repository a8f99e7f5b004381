package verdict

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/capture/internal/yield"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// distant is how far in time from its page the target of a refresh may be before the reader is said to jump.
const distant = 24 * time.Hour

// A gapJudge tells the findings that matter from the false alarms.
type gapJudge struct {
	*Capture
	original *archive.Page
	recorded map[string]archive.Problem // at capture, by fuzzy key
	withheld map[string]bool
	reported map[string]bool
}

// Findings returns the requests that c, a replay of original, could not answer just so.
func (c *Capture) Findings(original *archive.Page) (findings []Finding) {
	g := &gapJudge{
		Capture: c, original: original, withheld: Withheld(original),
		recorded: map[string]archive.Problem{}, reported: map[string]bool{},
	}
	for _, problem := range original.Problems {
		if problem.Mended.IsZero() && problem.Cause != archive.Missing { // which an earlier replay found, and not the capture
			g.recorded[lookup.FuzzyKey(problem.URL)] = problem
		}
	}
	for _, x := range c.Exchanges {
		if finding, ok := g.findingOf(x); ok {
			findings = append(findings, finding)
		}
	}
	return findings
}

// Withheld returns the fuzzy keys of what the capture left out on purpose, and a patch should too.
func Withheld(page *archive.Page) map[string]bool {
	urls := map[string]bool{}
	for _, p := range page.Problems {
		byRule := p.Cause == archive.Refused && !p.Gap && p.Pattern == "" && !strings.Contains(p.Reason, "--allow-private")
		if byRule || p.Cause == archive.Cut && !p.Gap {
			urls[lookup.FuzzyKey(p.URL)] = true
		}
	}
	return urls
}

func (g *gapJudge) findingOf(x *recorder.Exchange) (Finding, bool) {
	f := Finding{URL: x.Request.URL.String(), Type: string(x.State().Kind), AskedBy: x.Request.Header.Get("Referer")}
	if why := g.Fetcher.ReasonFor(x); why.Referer != nil {
		f.AskedBy = why.Referer.String()
	}
	if x.Request.Method != http.MethodGet {
		f.Method = x.Request.Method
	}
	g.classify(x, &f)
	fuzzyKey := lookup.FuzzyKey(f.URL)
	key := fmt.Sprint(f.Kind, f.Method, fuzzyKey)
	if f.Kind == "" || g.reported[key] {
		return f, false
	}
	g.reported[key] = true
	if f.Kind != Fuzzy && f.Kind != TimeJump {
		f.Excuse = g.excuse(x, f)
		f.Gap, f.Patchable = f.Excuse == "", f.Patchable && !g.withheld[fuzzyKey]
	}
	return f, true
}

func (g *gapJudge) classify(x *recorder.Exchange, f *Finding) {
	state := x.State()
	stored := state.Replayed
	if state.Response != nil {
		f.Status = state.Response.Status
	}
	switch {
	case state.Failure != nil && state.Failure.Deliberate:
	case state.Response == nil:
		f.Kind, f.Reason, f.Patchable = Missing, state.Failure.Reason, state.Failure.Cause == archive.Missing
		f.Gone = state.Failure.HostDown && state.Failure.Cause != archive.Refused
	case f.Status >= http.StatusBadRequest:
		f.Kind, f.Reason, f.Patchable = Errored, pagelog.DescribeStatus(f.Status), stored != nil && stored.Broken
		f.Gone = stored == nil && (f.Status == http.StatusNotFound || f.Status == http.StatusGone)
	case state.Failure != nil:
		f.Kind, f.Reason = Truncated, state.Failure.Reason
	case stored == nil:
	case stored.Broken:
		f.Kind, f.Patchable = Truncated, true
		f.Reason = "its record is truncated: " + cmp.Or(stored.Entry.Truncated, "it holds one range")
	case g.isRefreshTarget(x) && stored.Entry.Time.Sub(g.original.Time).Abs() > distant:
		f.Kind, f.Reason = TimeJump, "the page sends its reader on to a capture of "+stored.Entry.Time.UTC().Format(time.DateOnly)
	case stored.Match != lookup.Exact:
		f.Kind, f.Reason = Fuzzy, "it was answered with "+stored.Entry.URL
	}
}

func (g *gapJudge) isRefreshTarget(x *recorder.Exchange) bool {
	followed := x == g.Main && !x.State().Own // at once, by the browser
	return followed || g.Fetcher.ReasonFor(x).Kind == extract.Refresh
}

func (g *gapJudge) isAfterCapture(e *archive.Entry) bool {
	return e != nil && g.original.Seconds > 0 && e.Time.Sub(g.original.Time).Seconds() > g.original.Seconds
}

// wereAllNotFound reports whether the capture asked for several URLs in url's folder, and each was a 404.
func (g *gapJudge) wereAllNotFound(url string) bool {
	const enough = 3
	path, _, _ := strings.Cut(url, "?")
	folder, notFound := path[:strings.LastIndexByte(path, '/')+1], 0
	for held, resource := range g.original.Resources {
		switch {
		case !strings.HasPrefix(held, folder):
		case resource.Status != http.StatusNotFound:
			return false
		default:
			notFound++
		}
	}
	return notFound >= enough
}

// excuse returns why a reader would not miss x, or "".
func (g *gapJudge) excuse(x *recorder.Exchange, f Finding) string {
	state, why := x.State(), g.Fetcher.ReasonFor(x)
	recorded, wasProblem := g.recorded[lookup.FuzzyKey(f.URL)]
	held, wasHeld := g.original.Resources[f.URL]
	isFetchedLater := state.Kind == recorder.Media || why.Role == resources.Tile || why.Kind == extract.Plugin || why.Kind == extract.Refresh
	switch {
	case x == g.Main && (f.Kind == Missing || f.Patchable) && !g.withheld[lookup.FuzzyKey(f.URL)]:
		return ""
	case wasProblem && recorded.Gap:
		return ""
	case f.Kind == Errored && wasHeld && held.Status < http.StatusBadRequest && g.isAfterCapture(state.Entry):
		return "" // the page had it, and its record is lost
	case f.Kind == Errored && (f.Status < http.StatusInternalServerError && f.Status != http.StatusTooManyRequests || wasProblem):
		return "the live site answered so too"
	case state.Kind == recorder.Beacon, yield.IsTracking(x, g.Main.Request.URL) && !wasHeld:
		return "it is a tracker's"
	case yield.IsHeartbeat(x):
		return "it only tells the site that the page is open"
	case wasProblem:
		return "the capture recorded it: " + recorded.Reason
	case wasHeld && held.Status < http.StatusBadRequest:
		return ""
	case state.Kind == recorder.Data && g.wereAllNotFound(f.URL):
		return "the live site had nothing for any request like it"
	case g.Fetcher.IsUnneededSegment(f.URL):
		return "replay tools play another rendition, or it is of a live stream"
	case why.IsOptional(), !state.Own && x.Request.URL.Path() == "/favicon.ico":
		return "the page is whole without it"
	case state.Own && g.Page.Route == "browser" && !isFetchedLater:
		return "it is named, but this browser did not ask for it"
	}
	return ""
}
