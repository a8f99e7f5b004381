package capture

import (
	"net/http"
	"sync"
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
