package capture

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

// tellingFiles is a page that tells what it runs on. Copal fetches "/" and "/unshown.png", and Chrome the rest.
var tellingFiles = fixture.Files{
	"/": tallPage + `<meta name=viewport content="width=device-width"><img src=/shown.png srcset="/unshown.png 9x"><script>
		document.body.append(" size=", innerWidth, "x", innerHeight, " touch=", navigator.maxTouchPoints > 0, " language=", navigator.language,
			" agent=", navigator.userAgent);
		new Worker("/worker.js")</script>`,
	"/worker.js": `fetch("/worker.png?" + encodeURIComponent(navigator.userAgent + " language=" + navigator.language))`,
}

func TestPagesAndServersSeeOneVisitor(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options        Options
		seen           []string
		agent, accepts string
		width, height  int
	}{
		"default": {Options{}, []string{"size=1280x720", "touch=false", "language=en-US"},
			`^Mozilla/5\.0 \(X11.* Chrome/\d+\.0\.0\.0 Safari/537\.36 Copal/`, "en-US,en;q=0.9", 1280, 720},
		"mobile": {Options{Mobile: true}, []string{"size=412x915", "touch=true"}, `Android.* Mobile Safari`, "en-US,en;q=0.9", 824, 1830},
		"chosen": {Options{Width: 800, Height: 600, Language: "nb-NO,en", UserAgent: "Library/1.0"}, []string{"size=800x600", "language=nb-NO"},
			`^Library/1\.0$`, "nb-NO,nb;q=0.9,en;q=0.8", 800, 600},
	} {
		t.Run(name, func(t *testing.T) {
			site := fixture.Serve(t, tellingFiles)
			b := newTestCapturer(t, c.options)
			b.capture(t, site.URL("/"), archive.Complete)
			b.wantPicture(t, "urn:view:"+site.URL("/"), "png", c.width, c.height)
			wantHits(t, site, 1, "/unshown.png", "/worker.png")
			first := site.Requests()[0].Header
			wantText(t, b.text(t, "urn:text:"+site.URL("/")), append(c.seen, "agent="+first.Get("User-Agent"))...)
			for _, r := range site.Requests() {
				hints := r.Header.Get("Sec-Ch-Ua")
				if !regexp.MustCompile(c.agent).MatchString(r.Header.Get("User-Agent")) || r.Header.Get("Accept-Language") != c.accepts ||
					hints != "" && hints != first.Get("Sec-Ch-Ua") || strings.Contains(r.Query, "Headless") {
					t.Errorf("%s?%s was asked for with %v", r.Path, r.Query, r.Header)
				}
			}
		})
	}
}

func TestExtraHeadersAndBlockRules(t *testing.T) {
	t.Parallel()
	other := fixture.Serve(t, nil)
	site := fixture.Serve(t, fixture.Files{
		"/": `<img src=/own.png><img src=/ads/banner.png srcset="/ads/large.png 3x"><img src="` + other.URL("/other.png") + `">`,
	})
	b := newTestCapturer(t, Options{
		Header: http.Header{"X-Archive": {"library"}, "Authorization": {"Bearer sesame"}},
		Block:  []*regexp.Regexp{regexp.MustCompile(`/ads/`)},
	})
	result := b.capture(t, site.URL("/"), archive.Complete)

	wantHits(t, site, 1, "/own.png")
	wantHits(t, other, 1, "/other.png")
	for s, authorization := range map[*fixture.Site]string{site: "Bearer sesame", other: ""} {
		for _, r := range s.Requests() {
			if r.Header.Get("X-Archive") != "library" || r.Header.Get("Authorization") != authorization {
				t.Errorf("%s was asked for with %v", r.Path, r.Header)
			}
		}
	}
	wantProblem(t, result, site.URL("/ads/banner.png"), archive.Refused, "blocked by the rule /ads/")
	wantText(t, b.capture(t, site.URL("/ads/page"), archive.Skipped).Page.Reason, "blocked by the rule")
	wantHits(t, site, 0, "/ads/banner.png", "/ads/large.png", "/ads/page")
}

func TestUpstreamProxy(t *testing.T) {
	t.Parallel()
	// A site answers a proxy's requests as it does any other, and only it knows this host.
	proxy := fixture.Serve(t, fixture.Files{"/": scriptedPage})
	b := newTestCapturer(t, web{"proxy.example.com:3128": proxy}.options(Options{Proxy: "http://reader:sesame@" + proxy.Address()}))
	b.capture(t, "http://behind.example.com/", archive.Complete)
	b.WantWhole(t, "http://behind.example.com/seen.png")
	for _, r := range proxy.Requests() {
		if r.Host != "behind.example.com" || r.Header.Get("Proxy-Authorization") == "" {
			t.Errorf("the proxy had %+v", r)
		}
	}
	kept := b.Records("request", "http://behind.example.com/")[0].Block + b.Records("warcinfo", "")[0].Block
	if strings.Contains(kept, "Proxy-Authorization") || strings.Contains(kept, "sesame") {
		t.Errorf("the archive has the proxy's password: %s", kept)
	}
}
