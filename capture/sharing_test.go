package capture

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func TestPagesShareWhatTheyMay(t *testing.T) {
	t.Parallel()
	const page = `<link rel=stylesheet href=/site.css><script src=/site.js></script>
		<img src=/private.png><img src=/personal.png><script>fetch("/live.json"); fetch("/cached.json")</script>`
	site := fixture.Serve(t, fixture.Files{
		"/one": page, "/two": page,
		"/site.css":     `body { background: url(/paper.png) }`,
		"/site.js":      `new Image().src = location.pathname + "-ran.png"`,
		"/private.png":  fixture.With(fixture.PNG("private"), "Cache-Control", "no-store"),
		"/personal.png": fixture.With(fixture.PNG("personal"), "Vary", "Cookie"),
		"/live.json":    "[1]",
		"/cached.json":  fixture.With("[2]", "Cache-Control", "max-age=600"),
	})
	b := newTestCapturer(t, Options{})
	b.capture(t, site.URL("/one"), archive.Complete)
	reader := []*http.Cookie{{Name: "reader", Value: "2", Domain: "127.0.0.1", Path: "/"}}
	second := b.request(t, Request{URL: site.URL("/two"), Cookies: reader}, archive.Complete)

	wantHits(t, site, 1, "/site.css", "/site.js", "/paper.png", "/cached.json", "/favicon.ico", "/two-ran.png")
	wantHits(t, site, 2, "/private.png", "/personal.png", "/live.json")
	if resource := second.Page.Resources[site.URL("/site.css")]; !resource.Shared || resource.Status != http.StatusOK {
		t.Errorf("the second page lists the style sheet as %+v", resource)
	}
	if entries := b.Entries(site.URL("/private.png")); len(entries) != 2 || entries[1].Type != "revisit" {
		t.Errorf("a repeated payload is recorded as %+v", entries)
	}
}

func TestPagesAtTheSameMomentMakeOneFetch(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/":         `<link rel=stylesheet href=/slow.css>`,
		"/slow.css": fixture.With(drip("p { color: red }", 3), "Content-Type", "text/css"),
	})
	b := newTestCapturer(t, Options{Mode: Classic})
	var pages sync.WaitGroup
	for _, url := range site.URLs("/?1", "/?2", "/?3", "/?4") {
		pages.Go(func() {
			result, err := b.capturer.Capture(t.Context(), Request{URL: url})
			if err != nil || result.Page.Resources[site.URL("/slow.css")].Status != http.StatusOK {
				t.Errorf("%s: %+v, %v", url, result, err)
			}
		})
	}
	pages.Wait()
	wantHits(t, site, 1, "/slow.css")
}

func TestPagesShareLastingRedirectsAndMisses(t *testing.T) {
	t.Parallel()
	const page = `<link rel=stylesheet href=/old.css><img src=/gone.png><img src=/banner.png><img src=/session.png>
		<script src=/old.js></script><script>new Image().src = "/gone-too.png"</script>`
	moved := func(to string) http.Handler { return http.RedirectHandler(to, http.StatusMovedPermanently) }
	for _, mode := range []Mode{Classic, Browser} {
		site := fixture.Serve(t, fixture.Files{
			"/one": page, "/two": page,
			"/old.css": moved("/new.css"), "/new.css": "p { color: red }",
			"/old.js": moved("/new.js"), "/new.js": `document.write("moved script")`,
			"/gone.png": http.NotFound, "/gone-too.png": http.NotFound,
			"/favicon.ico": fixture.Redirect("/icon.png"), "/banner.png": fixture.Redirect("/icon.png"),
			"/session.png": fixture.With(moved("/icon.png"), "Set-Cookie", "seen=1; Path=/elsewhere"),
		})
		b := newTestCapturer(t, Options{Mode: mode})
		first := b.capture(t, site.URL("/one"), archive.Complete)
		second := b.capture(t, site.URL("/two"), archive.Complete)

		wantHits(t, site, 1, "/old.css", "/new.css", "/old.js", "/new.js", "/gone.png", "/favicon.ico")
		wantHits(t, site, 2, "/banner.png", "/session.png")
		wantProblem(t, second, site.URL("/gone.png"), archive.HTTPError, "404")
		if len(second.Page.Resources) != len(first.Page.Resources) || len(second.Page.Problems) != len(first.Page.Problems) {
			t.Errorf("%s: the first page is %+v, and the second %+v", mode, first.Page, second.Page)
		}
		if mode == Browser {
			wantHits(t, site, 1, "/gone-too.png")
			wantText(t, b.text(t, "urn:text:"+site.URL("/two")), "moved script")
		}
		replay := b.replay(t, b.dir(), &second.Page)
		if slices.ContainsFunc(replay.Findings, func(f Finding) bool { return f.Gap || f.Status == 0 }) {
			t.Errorf("%s: the replay has %+v", mode, replay.Findings)
		}
	}
}

func TestAPageThatAsksAgainForAMissingFileReachesTheServer(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	site := fixture.Serve(t, fixture.Files{
		"/": `<script>const load = (onerror) => document.head.append(Object.assign(document.createElement("script"), {src: "/late.js", onerror}));
			load(() => load())</script>`,
		"/late.js": func(w http.ResponseWriter, r *http.Request) {
			if asked.Add(1) == 1 {
				http.NotFound(w, r)
			}
		},
	})
	result := newTestCapturer(t, Options{}).capture(t, site.URL("/"), archive.Complete)
	if got := result.Page.Resources[site.URL("/late.js")]; got.Status != http.StatusOK {
		t.Errorf("the script is listed as %+v", got)
	}
}
