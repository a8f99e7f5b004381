package main

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
)

// A flatSite has a front page that links to /p?1 and so on. While it has a status, it answers every request with that.
type flatSite struct {
	*fixture.Site
	pages     int
	status    atomic.Int32
	served    atomic.Int32
	failAfter atomic.Int32 // so many pages, with 502
}

func serveFlatSite(t *testing.T, pages int) *flatSite {
	s := &flatSite{pages: pages}
	unlessDown := func(page func(*http.Request) string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if status := s.status.Load(); status != 0 {
				w.WriteHeader(int(status))
				return
			}
			html(page)(w, r)
		}
	}
	s.Site = fixture.Serve(t, fixture.Files{
		"/": unlessDown(func(*http.Request) (links string) {
			for n := range pages {
				links += fmt.Sprintf("<a href=/p?%d>%[1]d</a>", n+1)
			}
			return links
		}),
		"/p": unlessDown(func(r *http.Request) string {
			if s.served.Add(1) == s.failAfter.Load() {
				s.status.Store(http.StatusBadGateway)
			}
			return "<img src=/logo.png>" + fixture.Prose(number(r))
		}),
	})
	return s
}

func (s *flatSite) wantAllIn(u *user) {
	u.t.Helper()
	stored := fixture.Open(u.t, u.path("out"))
	for n := range s.pages {
		stored.WantWhole(u.t, s.URL(fmt.Sprint("/p?", n+1)), s.URL("/logo.png"))
	}
}

func TestAHostThatIsDownIsWaitedFor(t *testing.T) {
	u := newUser(t)
	site := serveFlatSite(t, 40)
	site.failAfter.Store(10)
	address := "127.0.0.1:" + fixture.FreePort(t)
	run := u.start(quickCrawl(site.URL("/"), "--metrics", address)...)
	fixture.Await(t, "the status to name the host", func() bool {
		_, health := fixture.Get("http://" + address + "/healthz")
		isProbed := strings.Contains(run.stderr.String(), "a host's pages are waiting")
		return isProbed && strings.Contains(health, "is waiting until") && strings.Contains(health, "502")
	})
	site.status.Store(0)
	run.wait(exitOK).says("41 pages: 41 complete.", "a host answers again")
}

func TestACrawlThatGivesUpSaysSoAndGoesOnLater(t *testing.T) {
	u := newUser(t)
	site, other := serveFlatSite(t, 40), serveFlatSite(t, 5)
	site.failAfter.Store(10)
	args := quickCrawl(site.URL("/"), other.URL("/"), "--outage-wait", "1s", "--per-host", "1", "--no-sitemaps")
	u.run(exitIncomplete, args...).says("17 pages: 17 complete.", "Gave up on 127.0.0.1", "with 30 URLs queued", "502")
	if hits := site.Hits("/p"); hits > 20 {
		t.Errorf("a host that was down got %d requests", hits-10)
	}
	site.status.Store(0)
	u.run(exitOK, args...).says("47 pages: 47 complete.")
	site.wantAllIn(u)
}

func TestAResumeWithoutItsPrivateSeedFailsNoPage(t *testing.T) {
	u := newUser(t)
	site := serveFlatSite(t, 20)
	u.run(exitOK, quickCrawl(site.URL("/"), "--limit", "3")...)
	u.run(exitIncomplete, quickCrawl()...).says("3 pages: 3 complete.", "Gave up on", "--allow-private")
	u.run(exitOK, quickCrawl(site.URL("/"))...).says("21 pages: 21 complete.")
}

func TestAResumeTriesAgainWhatMayHavePassed(t *testing.T) {
	u := newUser(t)
	var isWell atomic.Bool
	until := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if !isWell.Load() {
				w.WriteHeader(status)
			}
			fmt.Fprint(w, "<!doctype html>"+fixture.Prose(r.URL.Path))
		}
	}
	site := fixture.Serve(t, fixture.Files{
		"/":       `<a href=/broken>A</a><a href=/closed>B</a><a href=/styled>C</a>`,
		"/broken": until(500), "/closed": until(403), "/styled": "<img src=/a.svg>" + fixture.Prose(), "/a.svg": until(500),
	})
	args := quickCrawl(site.URL("/"), "--retries", "0")
	u.run(exitIncomplete, args...).says("4 pages: 1 complete, 1 partial, 1 blocked, 1 failed.")
	isWell.Store(true)
	u.run(exitIncomplete, append(args, "--try-again", "none")...).says("4 pages: 1 complete")
	u.run(exitIncomplete, args...).says("Trying 2 URLs again", "4 pages: 3 complete, 1 blocked.")
	u.run(exitOK, append(args, "--try-again", "all")...).says("4 pages: 4 complete.")
	u.run(exitOK, "report", "out").says("4 pages: 4 complete.")
	// The site's own count may have a probe in it, if a failure came while other pages were queued.
	if requests := fixture.Open(t, u.path("out")).Records("request", site.URL("/")); len(requests) != 1 {
		t.Errorf("the home page was captured %d times", len(requests))
	}
}

func TestALooserSettingReopensJustWhatItKeptOut(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ before, after, gained string }{
		"robots":     {"", "--robots ignore", "/closed"},
		"keep-param": {"", "--keep-param session_id", "/q?session_id=2"},
		"sitemaps":   {"--no-sitemaps", "", "/orphan"},
		"max-size":   {"--max-size 2KB", "--max-size 1MB", "/large"},
		"block":      {"--block advert", "", "/advert.png"},
		"media":      {"--media none", "", "/talk.mp3"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			site := fixture.Serve(t, fixture.Files{
				"/robots.txt": "User-agent: *\nDisallow: /closed",
				"/": `<a href=/closed>1</a><a href=/q?session_id=1>2</a><a href=/q?session_id=2>3</a>` +
					`<a href=/large>4</a><a href=/rich>5</a><a href=/plain>6</a>`,
				"/closed": fixture.Prose(1), "/orphan": fixture.Prose(2), "/plain": fixture.Prose(3),
				"/large": fixture.Prose(4) + strings.Repeat(" ", 5000), "/talk.mp3": "ID3",
				"/rich": fixture.Prose(5) + "<img src=/advert.png><audio src=/talk.mp3></audio>",
				"/q":    html(func(r *http.Request) string { return fixture.Prose(r.URL.RawQuery) }),
			})
			site.Add(fixture.Files{"/sitemap.xml": "<urlset><url><loc>" + site.URL("/orphan") + "</loc></url></urlset>"})
			_ = u.start(quickCrawl(append(strings.Fields(test.before), site.URL("/"))...)...).Wait()
			if _, has := fixture.Open(t, u.path("out")).Body(site.URL(test.gained)); has {
				t.Fatal("the first run has it")
			}
			u.run(exitOK, quickCrawl(append(strings.Fields(test.after), site.URL("/"))...)...)
			fixture.Open(t, u.path("out")).WantWhole(t, site.URL(test.gained))
			wantHits(t, site, 1, "/plain")
		})
	}
}

func TestASitemapThatFailsIsNoSuccessAndIsReadAgain(t *testing.T) {
	u := newUser(t)
	var isWell atomic.Bool
	site := fixture.Serve(t, fixture.Files{"/": fixture.Prose(1), "/orphan": fixture.Prose(2)})
	site.Add(fixture.Files{"/sitemap.xml": func(w http.ResponseWriter, _ *http.Request) {
		if !isWell.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		fmt.Fprintf(w, "<urlset><url><loc>%s</loc></url></urlset>", site.URL("/orphan"))
	}})
	args := quickCrawl(site.URL("/"), "--retries", "0")
	u.run(exitIncomplete, args...).says("could not be read: 1")
	isWell.Store(true)
	if said := u.run(exitOK, args...).says("2 pages: 2 complete.").stderr.String(); strings.Contains(said, "may be missing") {
		t.Errorf("it still warns:\n%s", said)
	}
}

func TestARecrawlThatALimitEndsGoesOnNextTime(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"--limit", "--host-limit"} {
		t.Run(limit, func(t *testing.T) {
			u := newUser(t)
			site := serveFlatSite(t, 11)
			u.run(exitOK, quickCrawl(site.URL("/"))...)
			for range 3 {
				u.run(exitOK, quickCrawl(site.URL("/"), "--recrawl", limit, "4")...)
			}
			if front, pages := site.Hits("/"), site.Hits("/p"); front != 2 || pages != 22 {
				t.Errorf("the front page was fetched %d times, and the others %d", front, pages)
			}
			u.run(exitOK, quickCrawl(site.URL("/"), "--recrawl", limit, "4")...).says("4 pages: 4 complete.", "goes on with them")
			wantHits(t, site.Site, 3, "/")
		})
	}
}

func TestSilentHostsHoldNoSlotThatAGoodOneNeeds(t *testing.T) {
	u := newUser(t)
	var seeds []string
	for range 80 {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		seeds = append(seeds, "http://"+listener.Addr().String())
	}
	site := serveFlatSite(t, 20)
	began := time.Now()
	run := u.start(quickCrawl(append(seeds, site.URL("/"), "--response-timeout", "2m")...)...)
	fixture.Await(t, "the good host's pages", func() bool { return site.Hits("/p") == 20 })
	t.Log("they took", time.Since(began))
	_ = run.Process.Kill()
	run.wait(-1)
}
