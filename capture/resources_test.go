package capture

import (
	"slices"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

var namingFiles = fixture.Files{
	"/": `<!doctype html><title>Names</title>
		<link rel=stylesheet href=/screen.css><link rel=stylesheet media=print href=/print.css>
		<link rel=manifest href=/app.webmanifest><meta http-equiv=refresh content="600; url=/later">
		<img src=/1x.png srcset="/2x.png 2x, /3x.png 3x">
		<picture><source media="(max-width: 300px)" srcset=/narrow.png><img src=/wide.png></picture>
		<a href=/paper.pdf>Paper</a> <a href=/talk.mp3>Talk</a> <a href=/full-size.png>Photo</a> <a href=/other>Other page</a>
		<script>const unused = ["/guess.png", "/guess.json"]</script>`,
	"/screen.css": `@import "/imported.css" (max-width: 300px);
		.unused { background: url(/unused.png) }
		@media (max-width: 300px) { body { background: url(/small-screen.png) } }
		@font-face { font-family: Unused; src: url(/unused.woff2) }`,
	"/imported.css":    `p { background: url(/imported.png) }`,
	"/print.css":       `body { background: url(/print.png) }`,
	"/app.webmanifest": `{"icons": [{"src": "/app-icon.png"}]}`,
	"/later":           `<img src=/later.png>`,
	"/unused.woff2":    "font", "/favicon.ico": "icon", "/paper.pdf": "%PDF-1.4", "/talk.mp3": "sound",
}

func TestWhatAPageNamesIsFetchedOnce(t *testing.T) {
	t.Parallel()
	named := []string{
		"/", "/screen.css", "/1x.png", "/2x.png", "/3x.png", "/narrow.png", "/wide.png", "/unused.png", "/small-screen.png", "/unused.woff2",
		"/imported.css", "/imported.png", "/print.css", "/print.png", "/app.webmanifest", "/app-icon.png", "/favicon.ico",
		"/later", "/later.png", "/paper.pdf", "/talk.mp3", "/full-size.png",
	}
	for _, mode := range []Mode{Browser, Classic} {
		t.Run(string(mode), func(t *testing.T) {
			site := fixture.Serve(t, namingFiles)
			b := newTestCapturer(t, Options{Mode: mode})
			result := b.capture(t, site.URL("/"), archive.Complete)
			b.WantWhole(t, site.URLs(named...)...)
			wantHits(t, site, 1, named...)
			wantHits(t, site, 0, "/guess.png", "/guess.json", "/other")
			slices.Sort(result.Links)
			if !slices.Equal(result.Links, site.URLs("/later", "/other")) {
				t.Errorf("links: %q", result.Links)
			}
			for _, r := range site.Requests("/3x.png", "/paper.pdf") {
				wantText(t, r.Header.Get("Referer"), site.URL("/"))
			}
		})
	}
}

func TestWhatAScriptPutsInThePageIsCompleted(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": `<body><style></style><script>
		const png = name => "/" + name + ".png";
		document.body.appendChild(new Image()).srcset = png("1x") + " 1x, " + png("3x") + " 3x";
		document.styleSheets[0].insertRule(".unused { background: url(" + png("rule") + ") }");
		document.body.appendChild(document.createElement("a")).href = "/ma" + "de";
		</script>`})
	b := newTestCapturer(t, Options{})
	result := b.capture(t, site.URL("/"), archive.Complete)
	b.WantWhole(t, site.URLs("/1x.png", "/3x.png", "/rule.png")...)
	if !slices.Equal(result.Links, site.URLs("/made")) || len(result.Page.Problems) > 0 {
		t.Errorf("links %q, problems %+v", result.Links, result.Page.Problems)
	}
}

func TestLinkedFilesCanBeLeftToTheCrawl(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, namingFiles)
	result := newTestCapturer(t, Options{Mode: Classic, NoLinkedFiles: true}).capture(t, site.URL("/"), archive.Complete)
	wantHits(t, site, 0, "/paper.pdf", "/talk.mp3", "/full-size.png")
	if !slices.Contains(result.Links, site.URL("/paper.pdf")) {
		t.Errorf("links: %q", result.Links)
	}
}

func TestRoutes(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/plain": "<p>Words", "/scripted": "<script>document.title = 1</script>", "/paper.pdf": "%PDF-1.4", "/data.json": "{}",
	})
	for mode, routes := range map[Mode]map[string]Mode{
		Auto:    {"/plain": Classic, "/scripted": Browser},
		Browser: {"/paper.pdf": Classic, "/data.json": Classic},
	} {
		b := newTestCapturer(t, Options{Mode: mode})
		for path, want := range routes {
			if got := b.capture(t, site.URL(path), archive.Complete).Page.Route; got != string(want) {
				t.Errorf("in %s mode, %s went the %s way", mode, path, got)
			}
			b.WantWhole(t, site.URL(path))
			wantHits(t, site, 1, path)
		}
	}
}
