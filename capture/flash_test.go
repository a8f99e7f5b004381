package capture_test

import (
	"bytes"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
)

func compileMovie(t *testing.T) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "movie.swf")
	if output, err := exec.CommandContext(t.Context(), "haxe", "-cp", "testdata", "-main", "Movie", "-swf",
		path).CombinedOutput(); err != nil {
		t.Fatalf("haxe: %v\n%s", err, output)
	}
	movie, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return movie
}

func captureOne(t *testing.T, options capture.Options, url string) (*capture.Result, *fixture.Archive) {
	t.Helper()
	options.AllowPrivate = true
	c, err := capture.Open(t.Context(), t.TempDir(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	result, err := c.Capture(t.Context(), capture.Request{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	return result, fixture.Open(t, c.Collection().Dir())
}

func TestAMovieIsRunAndItsButtonsPressed(t *testing.T) {
	t.Parallel()
	open := fixture.Serve(t, fixture.Files{
		"/name": "granted", "/crossdomain.xml": `<cross-domain-policy><allow-access-from domain="*"/></cross-domain-policy>`,
	})
	closed := fixture.Serve(t, fixture.Files{"/name": "secret"})
	page := `<body style="margin:0"><embed src="movie.swf" width=400 height=300 flashvars="n=7&open=` +
		open.URL("") + `&closed=` + closed.URL("") + `">`
	site := fixture.Serve(t, fixture.Files{
		"/index.html": fixture.With(page, "Content-Security-Policy", "script-src 'none'"), "/movie.swf": compileMovie(t),
	})
	result, stored := captureOne(t, capture.Options{}, site.URL("/index.html"))

	stored.WantWhole(t, site.URLs("/start7.png", "/plain7.png", "/menu0-7.png", "/menu1-7.png", "/menu2-7.png", "/step3-7.png",
		"/late7.png", "/granted7.png")...)
	stored.WantWhole(t, open.URL("/crossdomain.xml"))
	if site.Hits("/secret7.png") > 0 {
		t.Error("the movie read from a host with no policy")
	}
	if p := result.Page; p.Outcome != archive.Complete || p.Emulator == "" ||
		!strings.Contains(strings.Join(result.Links, " "), site.URL("/page7.html")) {
		t.Errorf("%s (%s), emulator %q, links %q", p.Outcome, p.Reason, p.Emulator, result.Links)
	}
	for url := range result.Page.Resources {
		if strings.Contains(url, "ruffle") {
			t.Errorf("%s is in the archive", url)
		}
	}
	if body, _ := stored.Body(site.URL("/index.html")); string(body) != page {
		t.Errorf("the archived page is %s", body)
	}
	view, _ := stored.Body("urn:view:" + site.URL("/index.html"))
	screenshot, err := png.Decode(bytes.NewReader(view))
	if err != nil || color.RGBAModel.Convert(screenshot.At(20, 20)) != (color.RGBA{0xcc, 0x66, 0, 0xff}) {
		t.Errorf("the screenshot does not show the movie (%v)", err)
	}
}

func TestAMovieCanBeTheSeed(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/games/movie.swf": compileMovie(t)})
	_, stored := captureOne(t, capture.Options{Width: 400, Height: 300}, site.URL("/games/movie.swf?n=3"))
	stored.WantWhole(t, site.URLs("/games/start3.png", "/games/plain3.png")...)
	if hits := site.Hits("/games/movie.swf"); hits != 1 {
		t.Errorf("the movie was fetched %d times", hits)
	}
}

func TestWithoutRuffleAMovieIsOnlyRead(t *testing.T) {
	site := fixture.Serve(t, fixture.Files{
		"/index.html": `<script>if (navigator.plugins["Shockwave Flash"])
			document.write('<em' + 'bed src="movie.s' + 'wf" flashvars="list=list.xml">')</script>`,
		"/movie.swf":  compileMovie(t), "/list.xml": `<list><photo src="one.png"/><photo src="lost.jpg"/></list>`,
	})
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	result, stored := captureOne(t, capture.Options{}, site.URL("/index.html"))
	stored.WantWhole(t, site.URLs("/movie.swf", "/list.xml", "/one.png")...)
	page := result.Page
	if page.Outcome != archive.Partial || !strings.HasSuffix(page.Reason, "run `copal setup`") {
		t.Errorf("%s: %s", page.Outcome, page.Reason)
	}
	if len(page.Problems) != 1 || !page.Problems[0].Guess || page.Problems[0].Gap {
		t.Errorf("want one wrong guess, got %+v", page.Problems)
	}
}
