package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/qa"
	"github.com/copal-archive/copal/internal/report"
)

var quickPatch = []string{"qa", "out", "--patch", "--mode", "classic", "--allow-private", "--delay", "0"}

// A flakySite is a tree of pages that share images and style sheets, any of which may be failing.
type flakySite struct {
	*fixture.Site
	needs map[string][]string // by page

	mu        sync.Mutex
	failing   map[string]int // the status, by path
	delivered map[string]bool
}

func newFlakySite(t *testing.T, random *rand.Rand) *flakySite {
	const pages = 10
	s := &flakySite{needs: map[string][]string{}, failing: map[string]int{}, delivered: map[string]bool{}}
	files := fixture.Files{}
	for n := range pages {
		page, image, style := fmt.Sprint("/", n), fmt.Sprintf("/%d.png", random.IntN(6)), fmt.Sprintf("/%d.css", random.IntN(3))
		markup := fmt.Sprintf("<html><link rel=stylesheet href=%s>%s<img src=%s>", style, fixture.Prose(n), image)
		for child := 2*n + 1; child < min(2*n+3, pages); child++ {
			markup += fmt.Sprintf("<a href=/%d>More</a>", child)
		}
		s.needs[page] = []string{image, style}
		files[page], files[image] = s.serve(fixture.With(markup)), s.serve(fixture.With(fixture.PNG(image)))
		files[style] = s.serve(fixture.With("p { color: brown }", "Content-Type", "text/css"))
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if random.IntN(3) == 0 {
			s.failing[path] = http.StatusInternalServerError
		}
		if s.needs[path] != nil && random.IntN(8) == 0 {
			s.failing[path] = http.StatusForbidden
		}
	}
	s.Site = fixture.Serve(t, files)
	return s
}

func (s *flakySite) serve(file http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if status := s.failing[r.URL.Path]; status != 0 {
			http.Error(w, "No", status)
			return
		}
		s.delivered[r.URL.Path] = true
		file(w, r)
	}
}

func (s *flakySite) recover(which func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(s.failing)) {
		if which() {
			delete(s.failing, path)
		}
	}
}

// undelivered returns what the server has never given of a page.
func (s *flakySite) undelivered(page string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.delivered[page] {
		return s.URLs(page)
	}
	return s.URLs(slices.DeleteFunc(slices.Clone(s.needs[page]), func(path string) bool { return s.delivered[path] })...)
}

// wantAgreement holds the page records, QA, the report, the frontier and the crawl log against the server's own account.
func (s *flakySite) wantAgreement(t *testing.T, u *user) (pages pageCounts) {
	t.Helper()
	pages, gaps, logged := pageCounts{}, map[string]int{}, map[string]archive.Outcome{}
	for line := range strings.Lines(u.read("out/crawl.jsonl")) {
		var entry archive.Page
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Outcome != "" {
			logged[entry.URL] = entry.Outcome
		}
	}
	latest := map[string]*archive.Page{} // a resume may capture a partial page again, and another page mend the first capture
	versions := pageCounts{}
	for _, page := range fixture.Open(t, u.path("out")).Pages() {
		if !page.Replaced {
			versions[page.Outcome]++
			latest[page.URL] = page
		}
	}
	for _, page := range latest {
		var lacks []string
		for _, lack := range page.Lacks() {
			lacks = append(lacks, lack.URL)
		}
		want := s.undelivered(strings.TrimPrefix(page.URL, s.URL("")))
		if !slices.Equal(slices.Sorted(slices.Values(lacks)), slices.Sorted(slices.Values(want))) || logged[page.URL] != page.Outcome {
			t.Errorf("%s is %s, logged as %s, and lacks %v; the server has not given %v", page.URL, page.Outcome, logged[page.URL], lacks, want)
		}
		pages[page.Outcome]++
		gaps[page.URL] = len(lacks)
	}
	status := exitIncomplete
	if pages.isSuccess() {
		status = exitOK
	}
	replayed := map[string]int{}
	for line := range strings.Lines(u.run(status, "qa", "out", "--mode", "classic", "--json").stdout.String()) {
		var result qa.Result
		if err := json.Unmarshal([]byte(line), &result); err != nil {
			t.Fatal(err)
		}
		replayed[result.URL] += result.Gaps
	}
	var figures struct {
		Total report.Row
		Seeds []report.Row
	}
	if err := json.Unmarshal([]byte(u.read("out/report.json")), &figures); err != nil {
		t.Fatal(err)
	}
	for row, pages := range map[*report.Row]pageCounts{&figures.Total: versions, &figures.Seeds[0]: pages} {
		reported := pageCountsOf(report.Summary{Complete: row.Complete, Partial: row.Partial, Blocked: row.Blocked, Failed: row.Failed})
		if reported.String() != pages.String() || !maps.Equal(replayed, gaps) {
			t.Errorf("the records have %v, and the report's %q %v; they lack %v, and in QA %v", pages, row.Name, reported, gaps, replayed)
		}
	}
	return pages
}

func TestAllAccountsAgreeWithWhatTheServerDelivered(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			u, random := newUser(t), rand.New(rand.NewPCG(seed, 17))
			site := newFlakySite(t, random)
			crawl := quickCrawl(site.URL("/0"), "--retries", "0")
			step := func(args ...string) *invocation {
				run := u.start(args...)
				_ = run.Wait() // its status is held against the other accounts
				pages := site.wantAgreement(t, u)
				if status := run.ProcessState.ExitCode(); (status == exitOK) != pages.isSuccess() || status != exitOK && status != exitIncomplete {
					t.Fatalf("%v exits with %d, at %v", args, status, pages)
				}
				if args[0] == "crawl" {
					run.says(pages.String())
				}
				return run
			}
			step(append(slices.Clone(crawl), "--limit", fmt.Sprint(1+random.IntN(10)))...)
			step(crawl...)
			site.recover(func() bool { return random.IntN(2) == 0 })
			step(quickPatch...)
			step(crawl...)
			site.recover(func() bool { return true })
			step(quickPatch...)
			step(crawl...).says("10 pages: 10 complete.")
		})
	}
}

func TestAPatchOfOnePageMendsTheOthersAndLeavesTheQueue(t *testing.T) {
	u := newUser(t)
	const style = "<html><link rel=stylesheet href=/site.css>"
	site := fixture.Serve(t, fixture.Files{
		"/": style + "<a href=a>A</a><a href=b>B</a><a href=c>C</a><a href=print>Print</a>", "/a": style, "/b": style, "/c": "C",
		"/site.css": withStatus(http.StatusBadGateway),
	})
	u.run(exitIncomplete, quickCrawl(site.URL("/"), "--limit", "3", "--exclude", "print")...).says("3 partial", "Excluded by a pattern (1 URL")
	wantText(t, u.read("out/report.html"), "3 pages</b>", "failed to deliver", "Patch the collection", "Still queued", site.URL("/print"))
	u.run(exitIncomplete, quickPatch...).says("3 gaps on 3 pages", "could not close 3 gaps", "on the live web, the server answered 502")
	before := map[string]*archive.Page{}
	for _, page := range fixture.Open(t, u.path("out")).Pages() {
		before[page.URL] = page
	}

	site.Add(fixture.Files{"/site.css": "p { background: url(/paper.png) }"})
	u.run(exitOK, append(slices.Clone(quickPatch), "--url", site.URL("/a"))...).says("3 pages replayed: 0 gaps")
	wantText(t, u.read("out/report.html"), "nothing is missing", "1 file added later")
	wantHits(t, site, 0, "/c")
	for _, page := range fixture.Open(t, u.path("out")).Pages() {
		old := before[page.URL]
		if page.ID != old.ID || !page.Time.Equal(old.Time) || len(page.Mends()) != 1 || !page.Mends()[0].Mended.After(page.Time) {
			t.Errorf("%+v\nhas become %+v", old, page)
		}
	}
}

func TestANewCaptureAltersNoOldOne(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/shut": withStatus(403), "/": "<html><img src=/a.png>", "/a.png": withStatus(500)})
	capture := []string{"capture", site.URL("/"), site.URL("/shut"), "-o", "out", "--mode", "classic"}
	u.run(exitIncomplete, capture...)
	u.run(exitIncomplete, "qa", "out", "--mode", "classic").says("blocked  "+site.URL("/shut"), "2 gaps on 2 pages", "--patch")
	site.Add(fixture.Files{"/shut": "<html>Open", "/a.png": fixture.PNG("a")})
	u.run(exitOK, append(capture, "--verify")...)
	var outcomes []string
	for _, page := range fixture.Open(t, u.path("out")).Pages() {
		outcomes = append(outcomes, fmt.Sprint(page.Outcome, " ", page.Replaced))
	}
	slices.Sort(outcomes)
	if got := strings.Join(outcomes, ", "); got != "blocked true, complete false, complete false, partial true" {
		t.Errorf("the captures are: %s", got)
	}
	u.run(exitOK, "report", "out").says("2 pages: 2 complete.", "2 incomplete captures that a later one has replaced")
}

func TestACrawlThatTakesNothingIsNoSuccess(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/": "<html>Home", "/robots.txt": "User-agent: *\nDisallow: /"})
	u.run(exitIncomplete, quickCrawl(site.URL("/"), "--robots", "obey")...).says("No page was captured.", "Forbidden by robots.txt (1 URL")
	wantText(t, u.read("out/report.html"), "No page was captured.", "--robots ignore")
}
