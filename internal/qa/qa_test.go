package qa

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(content)
}

func classicOptions(patch bool) capture.Options {
	return capture.Options{Mode: capture.Classic, AllowPrivate: true, Archive: archive.Options{Patch: patch}}
}

// captured returns a new collection that has these pages.
func captured(t *testing.T, options capture.Options, urls ...string) string {
	t.Helper()
	dir := t.TempDir()
	capturer, err := capture.Open(t.Context(), dir, options)
	check(t, err)
	for _, url := range urls {
		_, err := capturer.Capture(t.Context(), capture.Request{URL: url})
		check(t, err)
	}
	check(t, capturer.Close())
	return dir
}

// opened returns the Config for a collection. Its OnResult appends to results.
func opened(t *testing.T, dir string, options capture.Options) (cfg Config, results *[]*Result) {
	t.Helper()
	cfg, closeAll, err := Open(t.Context(), []string{dir}, "", options, archive.ReadOptions{})
	check(t, err)
	t.Cleanup(func() { check(t, closeAll()) })
	results = new([]*Result)
	cfg.OnResult = func(r *Result, _ Summary) { *results = append(*results, r) }
	return cfg, results
}

func wantSummary(t *testing.T, cfg Config, want Summary) {
	t.Helper()
	got, err := Run(t.Context(), cfg)
	check(t, err)
	if got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

// withTruncatedImages returns a collection of one page, whose two images are truncated.
// On the live site, /kept.png exists and /lost.gif does not.
func withTruncatedImages(t *testing.T) (dir string, site *fixture.Site) {
	t.Helper()
	var online atomic.Bool
	image := func(serve http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if !online.Load() {
				w.Header().Set("Content-Length", "1000")
				_, _ = w.Write([]byte("truncated"))
				return
			}
			serve(w, r)
		}
	}
	site = fixture.Serve(t, fixture.Files{
		"/":         `<title>Home</title><img src=kept.png><img src=lost.gif>`,
		"/kept.png": image(fixture.With(fixture.PNG("kept"))),
		"/lost.gif": image(http.NotFound),
	})
	dir = captured(t, classicOptions(false), site.URL("/"))
	online.Store(true)
	return dir, site
}

func TestGapsAreReportedWithoutTheLiveSite(t *testing.T) {
	t.Parallel()
	dir, site := withTruncatedImages(t)
	before := len(site.Requests())
	cfg, _ := opened(t, dir, classicOptions(false))
	wantSummary(t, cfg, Summary{Pages: 1, Of: 1, WithGaps: 1, Gaps: 2, GapsFound: 2})
	if after := len(site.Requests()); after != before {
		t.Errorf("the site had %d requests during QA", after-before)
	}
	for _, name := range []string{ResultsFile, GapsFile, ReportFile} {
		if text := readFile(t, dir, "qa", name); !strings.Contains(text, site.URL("/kept.png")) {
			t.Errorf("%s does not list the gap:\n%s", name, text)
		}
	}
}

func TestAPatchFetchesWhatIsStillOnline(t *testing.T) {
	t.Parallel()
	dir, site := withTruncatedImages(t)
	cfg, results := opened(t, dir, classicOptions(true))
	_, err := Run(t.Context(), cfg)
	check(t, err)
	result := (*results)[0]
	if result.GapsFound != 2 || !slices.Equal(result.Patched, site.URLs("/kept.png")) {
		t.Errorf("got %d gaps before, and patched %q", result.GapsFound, result.Patched)
	}
	if len(result.Gone) != 1 || result.Gone[0].URL != site.URL("/lost.gif") {
		t.Errorf("no longer online: %+v", result.Gone)
	}
	if hits := site.Hits("/"); hits != 1 {
		t.Errorf("the page was fetched %d times, though the archive has it", hits)
	}
	page, err := cfg.Archive.Page(result.ID)
	check(t, err)
	if page.Verified == nil || page.Verified.Patched != 1 {
		t.Errorf("the page's verdict is %+v", page.Verified)
	}
}

func TestAnInterruptedRunResumes(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/a": "A", "/b": "B", "/c": "C"})
	dir := captured(t, classicOptions(false), site.URLs("/a", "/b", "/c")...)
	cfg, results := opened(t, dir, classicOptions(false))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := cfg
	interrupted.OnResult = func(r *Result, s Summary) {
		cfg.OnResult(r, s)
		cancel()
	}
	if _, err := Run(ctx, interrupted); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted run returned %v", err)
	}
	wantSummary(t, cfg, Summary{Pages: 3, Of: 3})
	if len(*results) != 3 {
		t.Errorf("the two runs checked %d pages, want each of 3 once", len(*results))
	}
}

func TestAListedURLIsCheckedOnceEvenIfItIsNotInTheArchive(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/a": "A", "/b": "B"})
	cfg, _ := opened(t, captured(t, classicOptions(false), site.URLs("/a", "/b")...), classicOptions(false))
	cfg.URLs = site.URLs("/a", "/a", "/never")
	wantSummary(t, cfg, Summary{Pages: 2, Of: 2, WithGaps: 1, Gaps: 1, GapsFound: 1})
}

func TestASampleIsEvenlySpaced(t *testing.T) {
	for wanted, want := range map[int][]int{1: {6}, 2: {3, 6}, 3: {2, 4, 6}, 6: {1, 2, 3, 4, 5, 6}} {
		var got []int
		for position := 1; position <= 6; position++ {
			if inSample(position, wanted, 6) {
				got = append(got, position)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%d of 6: got %v, want %v", wanted, got, want)
		}
	}
}

func TestPatchesNeverGoIntoAnotherToolsArchive(t *testing.T) {
	other := t.TempDir()
	check(t, os.Mkdir(filepath.Join(other, "archive"), 0o700))
	check(t, os.WriteFile(filepath.Join(other, "archive", "old.warc"), nil, 0o600))
	for out, want := range map[string]string{"": "say with -o", other: "another tool's archive"} {
		_, _, err := Open(t.Context(), []string{other}, out, classicOptions(true), archive.ReadOptions{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("patching into %q: got %v, want %q", out, err, want)
		}
	}
}

func TestTheVerdictChangesTheOutcome(t *testing.T) {
	const url = "http://a.test/a.png"
	lacking := archive.Page{Problems: []archive.Problem{{URL: url, Gap: true, Reason: "no answer"}}}
	lacking.Decide()
	cutShort := lacking
	cutShort.Decide("time ran out")
	served := capture.Replay{Served: map[string]archive.Entry{url: {Status: http.StatusOK}}}
	for name, c := range map[string]struct {
		page       archive.Page
		replay     capture.Replay
		isFinished bool
		want       string
	}{
		"a gap in replay": {
			page:   archive.Page{Outcome: archive.Complete},
			replay: capture.Replay{Findings: []capture.Finding{{URL: url, Gap: true, Reason: "not held"}}}, want: url + " is missing: not held",
		},
		"the only gap was patched":       {page: lacking, replay: served},
		"a gap from the capture remains": {page: lacking, isFinished: true, want: url + " is missing: no answer"},
		"a limit remains":                {page: cutShort, replay: served, want: "time ran out"},
		"a patch went past the limit":    {page: cutShort, replay: served, isFinished: true},
	} {
		got := revised(&c.page, &c.replay, c.isFinished)
		if got.Reason != c.want || (got.Outcome == archive.Complete) != (c.want == "") {
			t.Errorf("%s: got %s: %s", name, got.Outcome, got.Reason)
		}
	}
}
