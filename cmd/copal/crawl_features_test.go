package main

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/report"
)

func quickCrawl(more ...string) []string {
	return append([]string{"crawl", "-o", "out", "--delay", "0", "--per-host", "8", "--mode", "classic"}, more...)
}

func html(page func(*http.Request) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, page(r))
	}
}

func number(r *http.Request) (n int) {
	_, _ = fmt.Sscan(r.URL.RawQuery, &n)
	return n
}

func TestRobotsAndSitemaps(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/": `<a href=/closed/a>A</a>`, "/closed/a": "a", "/orphan": "orphan"})
	site.Add(fixture.Files{
		"/robots.txt": "User-agent: *\nDisallow: /closed/\nSitemap: " + site.URL("/index.xml"),
		"/index.xml": `<sitemapindex><sitemap><loc>` + site.URL("/broken.xml") + `</loc></sitemap>` +
			`<sitemap><loc>` + site.URL("/map.xml") + `</loc></sitemap></sitemapindex>`,
		"/map.xml": `<urlset><url><loc><![CDATA[` + site.URL("/orphan") + `]]></loc></url></urlset>`,
	})
	u.run(exitOK, quickCrawl(site.URL("/"))...).says("robots.txt forbids /closed/a", "broken.xml")
	wantHits(t, site, 1, "/orphan", "/robots.txt")
	wantHits(t, site, 0, "/closed/a")
	u.run(exitOK, quickCrawl(site.URL("/"), "-o", "deposit", "--robots", "ignore", "--no-sitemaps")...)
	wantHits(t, site, 1, "/closed/a", "/orphan")
}

func TestAHostThatAsksForAPauseGetsIt(t *testing.T) {
	u := newUser(t)
	var refused atomic.Pointer[time.Time]
	page := func(w http.ResponseWriter, _ *http.Request) {
		if refused.CompareAndSwap(nil, new(time.Now())) {
			w.Header().Set("Retry-After", "3")
			w.WriteHeader(http.StatusTooManyRequests)
		} else if pause := time.Since(*refused.Load()); pause < 3*time.Second {
			t.Errorf("asked again after %v", pause)
		}
	}
	site := fixture.Serve(t, fixture.Files{"/": `<a href=/a>A</a><a href=/b>B</a>`, "/a": page, "/b": page})
	u.run(exitOK, quickCrawl(site.URL("/"), "--per-host", "1")...).says("3 complete")
}

func TestATrapIsCutReportedAndOverridden(t *testing.T) {
	u := newUser(t)
	const listing = 150
	site := fixture.Serve(t, fixture.Files{
		"/":         `<a href=/calendar?1>Calendar</a><a href=/list?1>List</a><img src=/a.png><img src=/same.png>`,
		"/same.png": fixture.PNG("/a.png"),
		"/calendar": html(func(r *http.Request) string { return fmt.Sprintf(`No events. <a href=?%d>Next</a>`, number(r)+1) }),
		"/list": html(func(r *http.Request) string {
			return fixture.Prose(number(r)) + fmt.Sprintf(`<a href=?%d>Next</a>`, min(number(r)+1, listing))
		}),
	})
	u.run(exitOK, quickCrawl(site.URL("/"))...).says("Cut as a trap: " + site.Address() + "/calendar?*")
	wantHits(t, site, listing, "/list")
	cut := site.Hits("/calendar")
	if cut > 30 {
		t.Errorf("%d pages of the calendar were captured", cut)
	}

	var figures struct {
		Total                                  report.Row
		Traps, Seeds, Hosts, Statuses, Formats []report.Row
	}
	if err := json.Unmarshal([]byte(u.read("out/report.json")), &figures); err != nil {
		t.Fatal(err)
	}
	pages := 1 + listing + cut
	if f := figures; f.Total.Complete != pages || f.Seeds[0].Complete != pages || f.Hosts[0].Bytes != f.Total.Bytes ||
		f.Traps[0].Examples[0] != site.URL(fmt.Sprint("/calendar?", cut+1)) || f.Formats[0].URLs != pages || f.Statuses[0].Name != "200" {
		t.Errorf("the figures of %d pages: %+v", pages, f)
	}
	if rows, err := csv.NewReader(strings.NewReader(u.read("out/report.csv"))).ReadAll(); err != nil || rows[1][2] != fmt.Sprint(pages) {
		t.Errorf("the CSV: %q, %v", rows, err)
	}
	wantText(t, u.read("out/report.html"), "Traps that were cut", "File formats")
	wantText(t, u.read("out/crawl.jsonl"), fmt.Sprintf(`"url":%q,"status":200`, site.URL("/list?2")),
		fmt.Sprintf(`"via":%q,"route":"classic"`, site.URL("/list?1")))

	u.run(exitOK, quickCrawl(site.URL("/"), "--not-trap", "calendar", "--host-limit", fmt.Sprint(pages+40))...).says("The limit left")
	wantHits(t, site, cut+40, "/calendar")
}

func TestAGroupThatNeedsTheBrowserIsCapturedAgain(t *testing.T) {
	u := newUser(t)
	const pages = 32
	site := fixture.Serve(t, fixture.Files{
		"/app.js": `if (location.search.slice(1) > 10) new Image().src = "/late" + location.search.slice(1) + ".png"`,
		"/p": html(func(r *http.Request) string {
			return fixture.Prose(number(r)) + fmt.Sprintf(`<script src=/app.js></script><a href=?%d>Next</a>`, min(number(r)+1, pages))
		}),
	})
	run := u.run(exitOK, quickCrawl(site.URL("/p?1"), "--mode", "auto", "--json")...)
	if page := run.pages()[5]; page.Route != "classic" || !strings.Contains(page.RouteReason, "added nothing") {
		t.Errorf("the sixth page went %s, since %s", page.Route, page.RouteReason)
	}
	stored := fixture.Open(t, u.path("out"))
	for n := 11; n <= pages; n++ {
		stored.WantWhole(t, site.URL(fmt.Sprintf("/late%d.png", n)))
	}
	if got := len(stored.Pages()); got != pages {
		t.Errorf("%d pages", got)
	}
}

func TestAJobFile(t *testing.T) {
	u := newUser(t)
	other := fixture.Serve(t, fixture.Files{"/": `<a href=/far>Far</a>`})
	site := fixture.Serve(t, fixture.Files{
		"/a/": `<a href=1>1</a><a href="1?utm_source=x&v=2">1</a><a href=print>Print</a>`, "/a/1": `<a href=2>2</a>`,
		"/b/": `<a href=` + other.URL("/") + `>Other</a>`,
	})
	u.write("job.yaml", "\ufeff"+strings.ReplaceAll(fmt.Sprintf(`Output: harvest
mode: Classic
delay: 1h
wacz: yes
allow_private: on
exclude: [print]
ignore-param: v
seeds:
  - {url: %s, depth: 1}
  - {url: %s, scope: page, extra-hops: 1}
metadata:
  title: Winter harvest
  subject: [elections, snow]
`, site.URL("/a/"), site.URL("/b/")), "\n", "\r\n"))
	u.run(exitOK, "crawl", "--config", "job.yaml", "--delay", "0").says("4 complete")
	wantHits(t, site, 1, "/a/1")
	wantHits(t, site, 0, "/a/2", "/a/print")
	wantHits(t, other, 0, "/far")
	wantText(t, fixture.Open(t, u.path("harvest")).Records("warcinfo", "")[0].Block, "subject: elections; snow")
	wacz, err := zip.OpenReader(u.path("harvest/harvest.wacz"))
	if err != nil {
		t.Fatal(err)
	}
	defer wacz.Close()
	description, _ := fs.ReadFile(wacz, "datapackage.json")
	wantText(t, string(description), `"title": "Winter harvest"`)
}

func TestSearchForms(t *testing.T) {
	u := newUser(t)
	result := html(func(r *http.Request) string {
		return fmt.Sprintf(`<title>%s in %s</title><a href="/item?%[1]s">Item</a>`, r.FormValue("q"), r.FormValue("section"))
	})
	site := fixture.Serve(t, fixture.Files{
		"/find/": `<form action=/get><input name=q><input type=hidden name=section value=maps></form>
			<form id=deep method=post action=/post><input name=q><select name=section><option>books</select></form>`,
		"/get": result, "/post": result, "/item": "An item",
	})
	u.write("terms.txt", "\ufeffrav\r\n\r\nblå\r\n")
	u.write("job.yaml", fmt.Sprintf("forms:\n- {url: %s, terms: amber}\n- {url: %[1]s, form: deep, terms-file: terms.txt}",
		site.URL("/find/")))
	u.run(exitOK, quickCrawl("--config", "job.yaml")...).says("6 complete")
	wantHits(t, site, 3, "/item")
	asked, titles := len(site.Requests()), ""
	for _, r := range u.run(exitOK, "qa", "out", "--json").says("6 pages replayed: 0 gaps").results() {
		titles += r.Title + "\n"
		if r.TextLikeness != nil && *r.TextLikeness < 1 {
			t.Errorf("%s replays with other text", r.URL)
		}
	}
	wantText(t, titles, "amber in maps", "rav in books", "blå in books")
	if len(site.Requests()) != asked {
		t.Error("the replay reached the site")
	}
}

func TestPagesLeasedAheadObeyARefusalAndTheLimit(t *testing.T) {
	u := newUser(t)
	const perHost, pages = 4, 60
	var (
		running, early atomic.Int32
		refused        atomic.Pointer[time.Time]
		index          string
	)
	for n := range pages {
		index += fmt.Sprintf(`<a href=/p?%d></a>`, n)
	}
	site := fixture.Serve(t, fixture.Files{"/": index, "/p": func(w http.ResponseWriter, r *http.Request) {
		defer running.Add(-1)
		if running.Add(1) > perHost {
			t.Error("too many pages at once")
		}
		if number(r) == 10 && refused.CompareAndSwap(nil, new(time.Now())) {
			w.Header().Set("Retry-After", "3")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		} else if at := refused.Load(); at != nil && time.Since(*at) > time.Second && time.Since(*at) < 3*time.Second {
			early.Add(1)
		}
		<-time.After(400 * time.Millisecond)
		_, _ = io.WriteString(w, fixture.Prose(r.URL))
	}})
	u.run(exitOK, quickCrawl(site.URL("/"), "--per-host", fmt.Sprint(perHost))...).says("61 complete")
	wantHits(t, site, pages+1, "/p")
	if early.Load() > 0 {
		t.Errorf("%d pages were asked for during the pause", early.Load())
	}
}
