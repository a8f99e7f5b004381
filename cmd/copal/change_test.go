package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
)

func (in *invocation) drain(status int) *invocation {
	in.t.Helper()
	if err := in.Process.Signal(syscall.SIGTERM); err != nil {
		in.t.Fatal(err)
	}
	return in.wait(status)
}

func TestNewsGoesAheadOfTheBacklog(t *testing.T) {
	u := newUser(t)
	const pages, delay, refresh = 2000, 50 * time.Millisecond, 3 * time.Second
	var (
		mu    sync.Mutex
		last  time.Time
		front = `<a href=/archive>Archive</a>`
		index string
	)
	paced := func(page func(*http.Request) string) http.HandlerFunc {
		return html(func(r *http.Request) string {
			mu.Lock()
			defer mu.Unlock()
			if pause := time.Since(last); pause < delay {
				t.Errorf("%s came %v after the last page", r.URL, pause)
			}
			last = time.Now()
			return page(r)
		})
	}
	for n := range pages {
		index += fmt.Sprintf(`<a href=/old?%d>Old</a>`, n)
	}
	article := paced(func(r *http.Request) string { return fixture.Prose(r.URL) })
	site := fixture.Serve(t, fixture.Files{
		"/": paced(func(*http.Request) string { return front }), "/archive": paced(func(*http.Request) string { return index }),
		"/old": article, "/news": article,
	})
	publish := func(n int) {
		mu.Lock()
		front += fmt.Sprintf(`<a href=/news?%d>News</a>`, n)
		mu.Unlock()
		published, backlog := time.Now(), site.Hits("/old")
		fixture.Await(t, "the article", func() bool { return site.Hits("/news") == n })
		if took := time.Since(published); took > 2*refresh {
			t.Errorf("article %d took %v", n, took)
		}
		fixture.Await(t, "the backlog to go on", func() bool { return site.Hits("/old") > backlog })
	}
	args := quickCrawl("--allow-private", "--per-host", "1", "--delay", delay.String(), "--refresh", refresh.String())
	run := u.start(append(args, site.URL("/"))...)
	fixture.Await(t, "the backlog", func() bool { return site.Hits("/old") > 5 })
	publish(1)
	run.drain(exitInterrupted).says("The same command resumes")

	run, before := u.start(args...), site.Hits("/old") // the schedule is in the collection
	fixture.Await(t, "the resume", func() bool { return site.Hits("/old") > before })
	publish(2)
	run.drain(exitInterrupted)
	fixture.Open(t, u.path("out")).WantWhole(t, site.URLs("/news?1", "/news?2")...)
	if site.Hits("/old") > pages/2 {
		t.Errorf("the backlog was not deep: %d of its pages are done", site.Hits("/old"))
	}
}

func TestSitemapsAndChangeLogsBringPagesBack(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{
		"/":       `<a href=/logged>A</a><a href=/still>B</a>`,
		"/mapped": "1", "/logged": "1", "/still": "1", "/unlinked": "1", "/changes.txt": "",
	})
	sitemap := func(at time.Time) string {
		return fmt.Sprintf(`<urlset><url><loc>%s</loc><lastmod>%s</lastmod></url></urlset>`, site.URL("/mapped"), at.Format(time.RFC3339))
	}
	site.Add(fixture.Files{"/sitemap.xml": sitemap(time.Now().Add(-time.Hour))})
	run := u.start(quickCrawl(site.URL("/"), "--refresh", "2s", "--change-log", site.URL("/changes.txt"))...)
	fixture.Await(t, "the first round", func() bool { return site.Hits("/mapped")+site.Hits("/logged")+site.Hits("/still") == 3 })

	line := func(path string) string { return time.Now().Format(time.RFC3339Nano) + " " + site.URL(path) + "\n" }
	site.Add(fixture.Files{"/sitemap.xml": sitemap(time.Now()), "/mapped": "2", "/logged": "2", "/changes.txt": line("/logged")})
	fixture.Await(t, "the changes", func() bool { return site.Hits("/mapped")+site.Hits("/logged") == 4 })
	polls := site.Hits("/changes.txt")
	fixture.Await(t, "another poll", func() bool { return site.Hits("/changes.txt") > polls })
	site.Add(fixture.Files{"/changes.txt": line("/unlinked")}) // rotated
	fixture.Await(t, "the new log", func() bool { return site.Hits("/unlinked") == 1 })
	run.drain(exitInterrupted)
	wantHits(t, site, 2, "/mapped", "/logged")
	wantHits(t, site, 1, "/still")
}

// withETag responds to conditional requests.
func withETag(body string) http.Handler {
	return fixture.With(body, "ETag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(body))))
}

// listingSite is a site of so many pages, of which the even ones have an ETag. All that changes has a version.
func listingSite(pages int, versions map[int]int) fixture.Files {
	files, index := fixture.Files{"/site.css": withETag("p { color: brown }")}, ""
	for n := range pages {
		path := fmt.Sprint("/", n)
		page := fmt.Sprintf(`<link rel=stylesheet href=/site.css><img src=%s.png>%s`, path, fixture.Prose(n, versions[n]))
		files[path], files[path+".png"] = page, fixture.PNG(fmt.Sprint(n, versions[n]))
		index += "<a href=" + path + ">Page</a>"
		if n%2 == 0 {
			files[path] = withETag(page)
		}
	}
	files["/"] = index
	return files
}

// wantNewBodies checks the paths whose payload a collection has stored since a time.
func wantNewBodies(t *testing.T, site *fixture.Site, dir string, since time.Time, want ...string) {
	t.Helper()
	var got []string
	stored := fixture.Open(t, dir)
	for _, r := range site.Requests() {
		for _, e := range stored.Entries(site.URL(r.Path)) {
			if e.Type == "response" && e.Status == http.StatusOK && e.Time.After(since) {
				got = append(got, r.Path)
			}
		}
	}
	slices.Sort(got)
	if !slices.Equal(slices.Compact(got), want) {
		t.Errorf("new bodies for %q, want %q", got, want)
	}
}

func TestARecrawlStoresOnlyWhatChanged(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, listingSite(200, nil))
	u.run(exitOK, quickCrawl(site.URL("/"))...).says("201 complete")
	site.Add(listingSite(200, map[int]int{7: 1, 8: 1, 150: 1}))
	began := time.Now()
	u.run(exitOK, quickCrawl(site.URL("/"), "--recrawl", "--mode", "auto", "--wacz")...).says("201 complete")
	wantNewBodies(t, site, u.path("out"), began, "/150", "/150.png", "/7", "/7.png", "/8", "/8.png")

	stored := fixture.Open(t, u.path("out"))
	for path, want := range map[string]string{"/2": "304", "/3": ""} {
		if got := stored.Records("revisit", site.URL(path))[0].Header.Get("Copal-Confirmed-By"); got != want {
			t.Errorf("%s is confirmed by %q", path, got)
		}
		body, _ := stored.Body(site.URL(path))
		wantText(t, string(body), path+".png")
	}
	u.run(exitOK, "check", "out", "out/out.wacz", "--reindex=false")
	u.run(exitOK, "check", "out", "--reindex")
	if pages := stored.Pages(); len(pages) != 201+3 {
		t.Errorf("%d versions of pages are kept", len(pages))
	}
}

func TestEachVersionReplaysWithTheResourcesOfItsTime(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, nil)
	for version := range 3 {
		site.Add(fixture.Files{
			"/":       withETag(fixture.Prose(version) + `<body><script src=/app.js></script>`),
			"/app.js": withETag(fmt.Sprintf(`document.body.innerHTML = %q`, fixture.Prose("script", version))),
		})
		u.run(exitOK, quickCrawl(site.URL("/"), "--recrawl", "--mode", "auto")...)
	}
	run := u.run(exitOK, "qa", "out", "--json").says("3 pages replayed: 0 gaps")
	if alike := strings.Count(run.stdout.String(), `"text_likeness":1,`); alike != 3 {
		t.Errorf("%d versions replay as they were:\n%s", alike, &run.stdout)
	}
}

func TestAnUnchangedSimplePageCostsNoBrowser(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/": withETag(`<script>document.title = "Quiet"</script>`)})
	for _, want := range []string{"browser", "classic"} {
		if page := u.run(exitOK, quickCrawl(site.URL("/"), "--recrawl", "--mode", "auto", "--json")...).pages()[0]; page.Route != want {
			t.Errorf("it went %s, since %s", page.Route, page.RouteReason)
		}
	}
}

func TestDedupeFromAnotherCollection(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, listingSite(6, nil))
	u.run(exitOK, quickCrawl(site.URL("/"), "-o", "first")...)
	site.Add(listingSite(6, map[int]int{1: 1}))
	u.run(exitOK, quickCrawl(site.URL("/"), "--dedupe-from", "first")...)
	u.run(exitOK, quickCrawl(site.URL("/"), "--recrawl", "--wacz")...)
	wantNewBodies(t, site, u.path("out"), time.Time{}, "/1", "/1.png")
	u.run(exitOK, "check", "out")

	if err := os.RemoveAll(u.path("first")); err != nil {
		t.Fatal(err)
	}
	u.run(exitIncomplete, "check", "out").says("it may be in first")
	u.run(exitOK, "check", "out/out.wacz")
	u.run(exitOK, "qa", "out/out.wacz", "--mode", "classic").says("7 pages replayed: 0 gaps")
}
