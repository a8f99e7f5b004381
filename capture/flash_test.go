package capture_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/format/swf/swftest"
)

// compileMovie compiles a class in testdata, for a stage of 400 by 300 at 30 frames a second.
func compileMovie(t *testing.T, class string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "movie.swf")
	if output, err := exec.CommandContext(t.Context(), "haxe", "-cp", "testdata", "-main", class, "-swf", path,
		"--swf-version", "11", "-D", "swf-header=400:300:30:ffffff").CombinedOutput(); err != nil {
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
	// Movies keep a clock of their own, so only these depend on how busy the machine is.
	options.PageTimeout = 10 * time.Minute
	options.Behaviors.Timeout = 10 * time.Minute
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
		"/index.html": fixture.With(page, "Content-Security-Policy", "script-src 'none'"), "/movie.swf": compileMovie(t, "Movie"),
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
	wantScreenshotColor(t, stored, site.URL("/index.html"), color.RGBA{0xcc, 0x66, 0, 0xff})
}

func wantScreenshotColor(t *testing.T, stored *fixture.Archive, url string, want color.RGBA) {
	t.Helper()
	view, _ := stored.Body("urn:view:" + url)
	screenshot, err := png.Decode(bytes.NewReader(view))
	if err != nil {
		t.Fatal(err)
	}
	if got := color.RGBAModel.Convert(screenshot.At(20, 20)); got != want {
		t.Errorf("the screenshot's corner is %v, want the movie's %v", got, want)
	}
}

// serveScene serves a page with one of the scenes in Scenes.hx.
func serveScene(t *testing.T, scene string) *fixture.Site {
	t.Helper()
	return fixture.Serve(t, fixture.Files{
		"/index.html": `<body style="margin:0"><embed id=movie src="movie.swf" width=400 height=300 flashvars="scene=` + scene + `">
			<script>const poll = setInterval(() => movie.show && (clearInterval(poll), movie.show()), 200)</script>`,
		"/movie.swf": compileMovie(t, "Scenes"),
	})
}

func numberedPictures(prefix string, count int) (paths []string) {
	for i := range count {
		paths = append(paths, fmt.Sprintf("/%s%d.png", prefix, i))
	}
	return paths
}

func TestAMoviesButtonsAreFollowedToTheirEnd(t *testing.T) {
	t.Parallel()
	for scene, want := range map[string][]string{
		"sections": slices.Concat(numberedPictures("section0-large", 8), numberedPictures("section0-slide", 12),
			numberedPictures("section1-large", 8), numberedPictures("section1-slide", 12)),
		"lightbox": numberedPictures("large", 6),
		"maze":     {"/second.png"},
		"rooms":    numberedPictures("room", 3),
		"hidden":   append(numberedPictures("plain", 4), "/invisible.png", "/item.png"),
	} {
		t.Run(scene, func(t *testing.T) {
			t.Parallel()
			site := serveScene(t, scene)
			result, stored := captureOne(t, capture.Options{}, site.URL("/index.html"))
			stored.WantWhole(t, site.URLs(want...)...)
			if page := result.Page; page.Outcome != archive.Complete || t.Failed() {
				t.Errorf("%s (%s) after %v", page.Outcome, page.Reason, page.Actions)
			}
		})
	}
}

func TestPressesThatBringNothingEndAndRepeatAlike(t *testing.T) {
	t.Parallel()
	site := serveScene(t, "game")
	var presses [2][]string
	for i := range presses {
		result, stored := captureOne(t, capture.Options{}, site.URL("/index.html"))
		stored.WantWhole(t, site.URL("/bonus.png"))
		if page := result.Page; page.Outcome != archive.Complete {
			t.Errorf("%s: %s", page.Outcome, page.Reason)
		}
		for _, action := range result.Page.Actions {
			if action.Behavior == "flash" && action.Verb == "press" {
				presses[i] = append(presses[i], action.Target)
			}
		}
	}
	if count := len(presses[0]); count < 20 || count > 50 || !slices.Equal(presses[0], presses[1]) {
		t.Errorf("want the same few dozen presses twice, got\n%q\n%q", presses[0], presses[1])
	}
	if site.Hits("/moves.png") > 0 {
		t.Error("the pointer moved thousands of times")
	}
}

func TestTheScreenshotShowsAMovieOnceItHasPlayed(t *testing.T) {
	t.Parallel()
	for _, scene := range []string{"intro", "called"} {
		t.Run(scene, func(t *testing.T) {
			t.Parallel()
			site := serveScene(t, scene)
			_, stored := captureOne(t, capture.Options{}, site.URL("/index.html"))
			wantScreenshotColor(t, stored, site.URL("/index.html"), color.RGBA{0, 0x66, 0xcc, 0xff})
		})
	}
}

// A timeline keeps pace with its sound, so the sound must play as fast as the movie's clock.
func TestATimelineWithSoundPlaysToItsEnd(t *testing.T) {
	t.Parallel()
	const (
		tagStreamHead, tagStreamBlock = 45, 19
		rawMono11kHz                  = 0x36
		samplesInFrame                = 11025 / 12
	)
	frames := make([]swftest.Frame, 12*20)
	for i := range frames {
		frames[i].Boxes = []swftest.Box{{At: image.Rect(i, 0, i+1, 240), Color: color.RGBA{B: 0xff}}}
		frames[i].Tags = [][]byte{swftest.Tag(tagStreamBlock, make([]byte, 2*samplesInFrame))}
	}
	head := swftest.Tag(tagStreamHead, []byte{rawMono11kHz & 0xf, rawMono11kHz}, swftest.U16(samplesInFrame))
	frames[0].Tags = slices.Insert(frames[0].Tags, 0, head)
	frames[len(frames)-1].Script = swftest.LoadMovie(swftest.Add(swftest.String("end.p"), swftest.String("ng")), 1)
	site := fixture.Serve(t, fixture.Files{"/movie.swf": swftest.Movie{Frames: frames}.Bytes()})
	_, stored := captureOne(t, capture.Options{Width: 320, Height: 240}, site.URL("/movie.swf"))
	stored.WantWhole(t, site.URL("/end.png"))
}

func TestAMovieCanBeTheSeed(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/games/movie.swf": compileMovie(t, "Movie")})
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
		"/movie.swf": compileMovie(t, "Movie"), "/list.xml": `<list><photo src="one.png"/><photo src="lost.jpg"/></list>`,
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
