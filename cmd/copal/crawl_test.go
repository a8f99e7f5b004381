package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
)

func wantHits(t *testing.T, site *fixture.Site, want int, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if got := site.Hits(path); got != want {
			t.Errorf("%s was asked for %d times, want %d", path, got, want)
		}
	}
}

func TestCrawlFollowsLinksWithinScope(t *testing.T) {
	u := newUser(t)
	const style = `<link rel=stylesheet href=/site.css>`
	site := fixture.Serve(t, fixture.Files{
		"/docs/":       fixture.With(style+`<a href=app>App</a><a href=dead>Dead</a><a href=/shop>Shop</a>`, "Set-Cookie", "reader=1; Path=/"),
		"/docs/app":    style + `<body><script>document.body.appendChild(document.createElement("a")).href = "hid" + "den"</script>`,
		"/docs/hidden": style + `<a href=./>Home</a>`,
		"/site.css":    `body { color: brown }`,
	})
	run := u.run(exitOK, "crawl", site.URL("/docs/"), "-o", "out", "--delay", "0", "--wacz", "--json").says("4 pages: 3 complete, 1 skipped.")
	wantHits(t, site, 1, "/docs/", "/docs/app", "/docs/hidden", "/site.css")
	wantHits(t, site, 0, "/shop")
	for _, r := range site.Requests("/docs/app", "/docs/hidden") {
		wantText(t, r.Header.Get("Cookie"), "reader=1")
	}
	for _, page := range run.pages() {
		if (page.Route == "browser") != (page.URL == site.URL("/docs/app")) {
			t.Errorf("%s went the %s way", page.URL, page.Route)
		}
	}
	u.run(exitOK, "check", "out", "out/out.wacz")
	u.wantNoTemporaryFiles()
}

// chain is a site in which page n links to page n+1.
func chain(t *testing.T, pages int) *fixture.Site {
	files := fixture.Files{}
	for n := range pages {
		files[fmt.Sprint("/", n)] = fmt.Sprintf(`<a href=/%d>Next</a>`, (n+1)%pages)
	}
	return fixture.Serve(t, files)
}

func TestCrawlStopsAtItsDepthAndItsLimit(t *testing.T) {
	u := newUser(t)
	site := chain(t, 6)
	args := []string{"crawl", site.URL("/0"), "-o", "out", "--delay", "0", "--mode", "classic"}
	u.run(exitOK, append(args, "--depth", "1")...).says("2 pages")
	wantHits(t, site, 0, "/2")
	u.run(exitOK, append(args, "--limit", "4")...).says("4 pages", "The limit left 1 URL queued")
	wantHits(t, site, 0, "/4")
	u.run(exitOK, args...).says("6 pages")
	wantHits(t, site, 1, "/0", "/1", "/2", "/3", "/4", "/5")
}

func TestCrawlKeepsItsDelay(t *testing.T) {
	u := newUser(t)
	const delay = 400 * time.Millisecond
	var last atomic.Pointer[time.Time]
	page := func(w http.ResponseWriter, _ *http.Request) {
		if before := last.Swap(new(time.Now())); before != nil && time.Since(*before) < delay {
			t.Errorf("a page came %v after the last", time.Since(*before))
		}
		_, _ = io.WriteString(w, `<a href=/a>A</a><a href=/b>B</a>`)
	}
	site := fixture.Serve(t, fixture.Files{"/": page, "/a": page, "/b": page})
	u.run(exitOK, "crawl", site.URL("/"), "-o", "out", "--mode", "classic", "--delay", delay.String()).says("3 complete")
}

func TestCrawlFillsItsPerHostLimitAndNoMore(t *testing.T) {
	u := newUser(t)
	const perHost = 3
	var running atomic.Int32
	full := make(chan struct{})
	fill := sync.OnceFunc(func() { time.AfterFunc(300*time.Millisecond, func() { close(full) }) }) // time for one too many to come
	site := fixture.Serve(t, fixture.Files{
		"/": `<a href=p?1></a><a href=p?2></a><a href=p?3></a><a href=p?4></a><a href=p?5></a><a href=p?6></a>`,
		"/p": func(_ http.ResponseWriter, r *http.Request) {
			defer running.Add(-1)
			if n := running.Add(1); n > perHost {
				t.Errorf("%d pages at once", n)
			} else if n == perHost {
				fill()
			}
			select {
			case <-full:
			case <-r.Context().Done():
			}
		},
	})
	u.run(exitOK, "crawl", site.URL("/"), "-o", "out", "--mode", "classic", "--delay", "0", "--per-host", fmt.Sprint(perHost)).
		says("7 complete")
}

func TestCrawlKeepsToItsWorkers(t *testing.T) {
	u := newUser(t)
	var running atomic.Int32
	site := fixture.Serve(t, fixture.Files{
		"/":  `<a href=p?1></a><a href=p?2></a><a href=p?3></a>`,
		"/p": `<script>fetch("/working" + location.search)</script>`,
		"/working": func(http.ResponseWriter, *http.Request) {
			defer running.Add(-1)
			if n := running.Add(1); n > 1 {
				t.Errorf("%d pages in the browser at once", n)
			}
			time.Sleep(time.Second)
		},
	})
	u.run(exitOK, "crawl", site.URL("/"), "-o", "out", "--delay", "0", "--per-host", "3", "--workers", "1").says("4 complete")
	wantHits(t, site, 3, "/working")
}

// hangOnce keeps the first request waiting for ever, and gives later ones the file.
func hangOnce(file any) http.HandlerFunc {
	var asked atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		if asked.Swap(true) {
			fixture.With(file)(w, r)
		} else {
			fixture.Hang(w, r)
		}
	}
}

// stuckCrawl starts a crawl of three pages, and returns when the browser is in the middle of the second.
func stuckCrawl(u *user) (*fixture.Site, *invocation) {
	site := chain(u.t, 3)
	site.Add(fixture.Files{"/1": `<script src=/stuck.js></script><a href=/2>Next</a>`, "/stuck.js": hangOnce("")})
	run := u.start("crawl", site.URL("/0"), "-o", "out", "--delay", "0")
	fixture.Await(u.t, "the second page", func() bool { return site.Hits("/stuck.js") > 0 })
	return site, run
}

// wantResumed runs a stuckCrawl's command again, which must finish the job.
func wantResumed(u *user, site *fixture.Site, first *invocation) {
	u.t.Helper()
	u.run(exitOK, first.Args[1:]...).says("3 pages: 3 complete.")
	wantHits(u.t, site, 1, "/0", "/2")
	if pages := fixture.Open(u.t, u.path("out")).Pages(); len(pages) != 3 {
		u.t.Errorf("the collection has %d pages", len(pages))
	}
	u.run(exitOK, "check", "out")
	u.wantNoTemporaryFiles()
}

func TestInterruptedCrawlResumes(t *testing.T) {
	u := newUser(t)
	site, run := stuckCrawl(u)
	u.run(exitCouldNotRun, "capture", site.URL("/0"), "-o", "out", "--mode", "classic").says("another Copal is writing")
	if err := run.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	run.wait(exitInterrupted).says("1 page: 1 complete.", "queued", "The same command resumes.", "report.html")
	if unfinished := u.glob("out/archive/*.open"); len(unfinished) > 0 {
		t.Errorf("left unfinished: %q", unfinished)
	}
	u.wantNoTemporaryFiles()
	wantResumed(u, site, run)
}
