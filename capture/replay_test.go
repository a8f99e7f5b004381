package capture

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

// replay replays page, sealed, from the collection in dir.
func (b *testCapturer) replay(t *testing.T, dir string, page *archive.Page) *Replay {
	t.Helper()
	reader, err := archive.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	replay, err := b.capturer.Replay(t.Context(), ReplayRequest{Archive: reader, Page: page})
	if err != nil {
		t.Fatal(err)
	}
	return replay
}

func (b *testCapturer) dir() string { return b.capturer.Collection().Dir() }

func wantGaps(t *testing.T, replay *Replay, want ...string) {
	t.Helper()
	var got []string
	for _, f := range replay.Findings {
		if f.Gap {
			got = append(got, f.URL)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the gaps are %q, want %q; findings: %+v", got, want, replay.Findings)
	}
}

func TestReplayIsWholeAndSealed(t *testing.T) {
	t.Parallel()
	other := fixture.Serve(t, fixture.Files{"/frame": framePage})
	site := fixture.Serve(t, richFiles(other.URL("")))
	b := newTestCapturer(t, Options{})
	page := b.capture(t, site.URL("/"), archive.Complete).Page
	before := len(site.Requests()) + len(other.Requests())

	replay := b.replay(t, b.dir(), &page)
	wantGaps(t, replay)
	for _, url := range site.URLs("/from-socket.png", "/from-worker.png", "/from-service.png", "/from-popup.png", "/search") {
		if _, ok := replay.Page.Resources[url]; !ok {
			t.Errorf("the replay did not load %s", url)
		}
	}
	if after := len(site.Requests()) + len(other.Requests()); after != before {
		t.Errorf("the origins had %d requests in replay", after-before)
	}
}

func TestReplayHasTheCapturesClockAndChance(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": `<body><script>
		new Image().src = "/drawn-" + Math.random() + ".png";
		document.title = new Date().getUTCFullYear() + " " + new Date(Date.now()).getUTCFullYear()</script>`})
	b := newTestCapturer(t, Options{})
	page := b.capture(t, site.URL("/"), archive.Complete).Page
	page.Time = time.Date(2003, 6, 1, 0, 0, 0, 0, time.UTC)
	replay := b.replay(t, b.dir(), &page)
	wantGaps(t, replay)
	if replay.Page.Title != "2003 2003" {
		t.Errorf("the page takes the year for %q", replay.Page.Title)
	}
}

func TestPollingPageEndsInReplay(t *testing.T) {
	t.Parallel()
	var polls atomic.Int32
	site := fixture.Serve(t, fixture.Files{
		"/": `<script>(async () => { for (;;) await fetch("/poll?_=" + Date.now()).catch(() => {}) })()</script>`,
		"/poll": func(w http.ResponseWriter, r *http.Request) {
			if n := polls.Add(1); n > 2 {
				fixture.Hang(w, r)
			} else {
				fmt.Fprint(w, n)
			}
		},
	})
	b := newTestCapturer(t, Options{ResponseTimeout: 10 * time.Second})
	page := b.capture(t, site.URL("/"), archive.Complete).Page
	replay := b.replay(t, b.dir(), &page)
	wantGaps(t, replay)
	if len(replay.Shortfalls) > 0 || len(replay.Page.Resources) > 50 {
		t.Errorf("the replay asked for %d resources, and fell short: %q", len(replay.Page.Resources), replay.Shortfalls)
	}
}

func TestTheCapturesGapsAreThoseOfItsReplay(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/":           `<img src=/dead.gif><img src=/blocked.png><img src=/silent.gif><img src=/large.gif><img src=/busy.gif><img src=/torn.gif>`,
		"/silent.gif": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"/large.gif":  strings.Repeat("x", 20_000),
		"/busy.gif":   status(http.StatusBadGateway),
		"/torn.gif": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "GIF")
		},
	})
	b := newTestCapturer(t, Options{Mode: Classic, MaxSize: 10_000, Block: []*regexp.Regexp{regexp.MustCompile("blocked")}})
	page := b.capture(t, site.URL("/"), archive.Partial).Page

	replay := newTestCapturer(t, Options{Mode: Classic}).replay(t, b.dir(), &page)
	wantGaps(t, replay, site.URLs("/silent.gif", "/large.gif", "/busy.gif", "/torn.gif")...)
	patchable := map[string]bool{}
	for _, f := range replay.Findings {
		patchable[strings.TrimPrefix(f.URL, site.URL(""))] = f.Patchable
	}
	for path, want := range map[string]bool{
		"/dead.gif": false, "/blocked.png": false, "/silent.gif": true, "/large.gif": true, "/busy.gif": true, "/torn.gif": true,
	} {
		if got, found := patchable[path]; !found || got != want {
			t.Errorf("%s is found: %t, patchable: %t", path, found, got)
		}
	}
}

func TestAHeadRequestIsNoGapAndHasARecordForViewers(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/":      `<script>for (const path of ["next", "large"]) fetch("/" + path, { method: "HEAD" })</script>`,
		"/next":  fixture.With("Next", "Content-Length", "4"),
		"/large": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "999000000") },
	})
	b := newTestCapturer(t, Options{})
	page := b.capture(t, site.URL("/"), archive.Complete).Page
	wantHits(t, site, 2, "/next")
	wantHits(t, site, 1, "/large")
	wantGaps(t, b.replay(t, b.dir(), &page))
}

func TestARequestThatOnlyTheReplayMakesIsAGapIfThoseLikeItHadContent(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/": `<script>const word = () => crypto.randomUUID().replace(/\d|-/g, "x");
			for (const path of ["/told?about=", "/story?about=", "/cards/", "/cards/", "/cards/"]) fetch(path + word())</script>`,
		"/told": status(http.StatusNoContent), "/story": "Once upon a time",
	})
	b := newTestCapturer(t, Options{Mode: Browser})
	page := b.capture(t, site.URL("/"), archive.Complete).Page
	var gaps []string
	for _, f := range b.replay(t, b.dir(), &page).Findings {
		path, _, _ := strings.Cut(f.URL, "?")
		if f.Gap {
			gaps = append(gaps, path)
		}
	}
	if len(gaps) != 1 || gaps[0] != site.URL("/story") {
		t.Errorf("the gaps are %q", gaps)
	}
}

func TestAHeartbeatIsNoGapOfAPageThatDidWithoutTheBrowser(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": `<p>Moths<script>const post = (path, body) => fetch(path, {method: "POST", body});
		post("/ajax", new URLSearchParams("action=heartbeat")); post("/more", new URLSearchParams("action=get_posts"))</script>`})
	classic := newTestCapturer(t, Options{Mode: Classic})
	page := classic.capture(t, site.URL("/"), archive.Complete).Page
	wantGaps(t, newTestCapturer(t, Options{Mode: Browser}).replay(t, classic.dir(), &page), site.URL("/more"))
}
