package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func withStatus(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func TestPatchCompletesWhatWgetBegan(t *testing.T) {
	u := newUser(t)
	load := func(name string) string {
		return `document.head.append(Object.assign(document.createElement("script"), {src: "/` + name + `" + ".js"}));`
	}
	site := fixture.Serve(t, fixture.Files{
		"/":         `<link rel=stylesheet href=/site.css><img src=/held.png><img src=/busy.png><script src=/1.js></script>`,
		"/site.css": `body { color: brown }`, "/busy.png": withStatus(http.StatusServiceUnavailable),
		"/1.js": load("2") + load("gone") + `new Image().src = "/pixel" + ".png"`, "/2.js": load("3"),
		"/3.js": `fetch("/api", {method: "POST", body: "q"}).then(r => r.text()).then(url => new Image().src = url)`, "/api": "/last.png",
	})
	wget := exec.CommandContext(t.Context(), "wget", "--no-config", "--no-proxy", "-q", "-p", "--warc-file=old", site.URL("/"))
	wget.Dir = u.home
	out, err := wget.CombinedOutput()
	if len(u.glob("old.warc.gz")) == 0 {
		t.Fatalf("wget: %v\n%s", err, out)
	}
	site.Add(fixture.Files{"/busy.png": fixture.PNG("busy")})
	original, before, began := u.read("old.warc.gz"), len(site.Requests()), time.Now().Truncate(time.Second)
	args := []string{"qa", "old.warc.gz", "--patch", "--delay", "0", "--json"}

	u.run(exitCouldNotRun, args...).says("-o DIR")
	u.run(exitIncomplete, append(args, "-o", "guarded")...).says("--allow-private", "Patched: 0 resources. Gone from the live web: 0.")
	if got := site.Requests()[before:]; len(got) > 0 {
		t.Errorf("a private address had %+v", got)
	}

	r := u.run(exitOK, append(args, "-o", "patch", "--allow-private")...).
		says("Before patching: 4 gaps.", "Gone from the live web: 1.").results()[site.URL("/")]
	wantFindings(t, site, r.Gone, "error /gone.js")
	fetched := site.URLs("/2.js", "/3.js", "/api", "/busy.png", "/last.png", "/pixel.png")
	slices.Sort(r.Patched)
	if !slices.Equal(r.Patched, fetched) {
		t.Errorf("patched %q, want %q", r.Patched, fetched)
	}
	patches := fixture.Open(t, u.path("patch"))
	patches.WantWhole(t, fetched...)
	wantText(t, patches.Records("warcinfo", "")[0].Block, "patch")
	e := patches.Entries(site.URL("/2.js"))[0]
	if e.Time.Before(began) || len(u.glob("patch/archive/*patch*")) != 1 || u.read("old.warc.gz") != original {
		t.Errorf("a patch is %+v, or the original has changed", e)
	}
	u.run(exitOK, "check", "patch")
	u.run(exitOK, "qa", "old.warc.gz", "patch").says("1 page replayed: 0 gaps")
	u.run(exitOK, append(args, "-o", "patch", "--allow-private")...).says("Before patching: 0 gaps. Patched: 0 resources.")
	wantHits(t, site, 1, "/", "/site.css", "/held.png", "/1.js", "/2.js", "/3.js", "/api", "/last.png", "/gone.js")
}

func TestPatchLeavesAnotherToolsDirectoryAlone(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, nil)
	if err := os.MkdirAll(u.path("theirs/archive"), 0o700); err != nil {
		t.Fatal(err)
	}
	image := response(200, "image/gif", "GIF89a")
	u.write("theirs/archive/old.warc", externalPage(site.URL("/"), "<img src=/cut.gif>")+
		externalRecord(site.URL("/cut.gif"), "01-26", image[:len(image)-2]))
	args := []string{"qa", "theirs", "--mode", "classic", "--patch", "--allow-private"}
	u.run(exitCouldNotRun, args...).says("-o DIR")
	u.run(exitCouldNotRun, append(args, "-o", "theirs")...).says("another tool's archive")
	// That it is 404 now does not make it whole.
	u.run(exitIncomplete, append(args, "-o", "patch")...).says("truncated "+site.URL("/cut.gif"), "Gone from the live web: 1.")
	if files := append(u.glob("theirs/*"), u.glob("theirs/*/*")...); len(files) != 2 {
		t.Errorf("their directory has %q", files)
	}
}

func TestPatchRetriesFailedPages(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{
		"/fine": "Fine", "/down": withStatus(500), "/gone": withStatus(500), "/partial": "<img src=/a.png>", "/a.png": withStatus(500),
	})
	urls := site.URLs("/fine", "/down", "/gone", "/partial")
	u.run(exitIncomplete, append([]string{"capture", "-o", "out", "--mode", "classic"}, urls...)...).says("1 partial, 2 failed")
	site.Add(fixture.Files{"/down": "<img src=/up.png>", "/gone": withStatus(http.StatusGone), "/a.png": fixture.PNG("a")})
	u.run(exitIncomplete, quickPatch...).says("gone "+site.URL("/gone"), "Gone from the live web: 1.")

	collection := fixture.Open(t, u.path("out"))
	collection.WantWhole(t, site.URLs("/down", "/up.png", "/a.png")...)
	pages := slices.DeleteFunc(collection.Pages(), func(page *archive.Page) bool { return page.Replaced })
	for _, page := range pages {
		if len(pages) != 4 || (page.Outcome == archive.Complete) == (page.URL == site.URL("/gone")) {
			t.Errorf("%s, of %d pages, is %s: %s", page.URL, len(pages), page.Outcome, page.Reason)
		}
	}
	wantHits(t, site, 1, "/fine", "/partial")
	u.run(exitOK, "check", "out")
}

func TestPatchFetchesAListPolitely(t *testing.T) {
	u := newUser(t)
	const delay = 300 * time.Millisecond
	var last atomic.Pointer[time.Time]
	paced := func(w http.ResponseWriter, r *http.Request) {
		if before := last.Swap(new(time.Now())); before != nil && time.Since(*before) < delay {
			t.Errorf("%s came %v after the last", r.URL, time.Since(*before))
		}
		contentType := "text/plain"
		if r.URL.Path == "/new" {
			contentType = "text/html"
		}
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, "<title>New</title><img src=/held.png>")
	}
	site := fixture.Serve(t, fixture.Files{"/": "<img src=/held.png>", "/new": paced, "/a.txt": paced, "/b.txt": paced})
	u.run(exitOK, "capture", site.URL("/"), "-o", "out", "--mode", "classic")
	u.write("list.txt", site.URL("/a.txt")+"\n"+site.URL("/b.txt")+"\n"+site.URL("/new"))
	results := u.run(exitOK, "qa", "out", "--patch", "--mode", "classic", "--delay", delay.String(), "--json",
		"-f", "list.txt", "--url", site.URL("/new"), "--url", site.URL("/")).says("4 pages replayed", "Patched: 3 resources").results()

	collection := fixture.Open(t, u.path("out"))
	collection.WantWhole(t, site.URLs("/new", "/a.txt", "/b.txt")...)
	if pages := collection.Pages(); len(pages) != 2 || pages[1].Title != "New" || results[site.URL("/")].ID != pages[0].ID {
		t.Errorf("the pages are %+v, and the results %+v", pages, results)
	}
	wantHits(t, site, 1, "/", "/held.png", "/new", "/a.txt")
}

func TestVerifyPatchesAndPutsItsVerdictInTheReport(t *testing.T) {
	u := newUser(t)
	var tries atomic.Int32
	site := fixture.Serve(t, fixture.Files{"/": scriptedPage, "/seen.png": func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
		_, _ = w.Write(fixture.PNG("seen"))
	}})
	u.run(exitOK, "capture", site.URL("/"), "-o", "out", "--verify").says("partial", "1 page: 1 complete.")
	wantText(t, u.read("out/report.html"), "Verified in replay: no gaps, 1 patched")
	wantHits(t, site, 1, "/")
	u.run(exitOK, "check", "out", "out/out.wacz")
}
