package capture

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func TestAPageThatHangsKeepsItsScreenshotTextAndNamedFiles(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/": `<p>Before the loop<img src=/a.png srcset="/a.png 1x, /b.png 3x"><script>setInterval(() => { for (;;); })</script>`,
	})
	b := newTestCapturer(t, Options{PageTimeout: 10 * time.Second})
	b.capture(t, site.URL("/"), archive.Partial)
	b.WantWhole(t, "urn:view:"+site.URL("/"), site.URL("/b.png"))
	wantText(t, b.text(t, "urn:text:"+site.URL("/")), "Before the loop")
}

func TestNamedFilesAreFetchedWhileTheBehaviorsRun(t *testing.T) {
	t.Parallel()
	printed := make(chan struct{})
	site := fixture.Serve(t, fixture.Files{
		"/": `<style>@media print { body { background: url(/print.css) } }</style>
			<button onclick="fetch('/after' + '-print')">Load more</button>`,
		"/print.css": func(http.ResponseWriter, *http.Request) { close(printed) },
		"/after-print": func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-printed:
			case <-r.Context().Done():
			}
		},
	})
	result := newTestCapturer(t, Options{}).capture(t, site.URL("/"), archive.Complete)
	if len(result.Page.Problems) > 0 || site.Hits("/after-print") == 0 {
		t.Errorf("the control's request waited in vain for the named file: %+v", result.Page.Problems)
	}
}

func TestAReplayRepeatsTheCapturesActions(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": `<body><script>
		for (const name of ["one", "two", "three"]) {
			const onclick = () => document.body.append(Object.assign(new Image(), { src: "/" + name + ".png" }));
			document.body.append(Object.assign(document.createElement("button"), { textContent: name, onclick }));
		}</script>`})
	b := newTestCapturer(t, Options{})
	page := b.capture(t, site.URL("/"), archive.Complete).Page
	used := func(actions []archive.Action) (targets []string) {
		for _, action := range actions {
			if action.Control != "" {
				targets = append(targets, action.Target)
			}
		}
		return slices.Compact(targets)
	}

	// An order and a choice that exploring would not come to by itself.
	page.Actions = slices.DeleteFunc(page.Actions, func(a archive.Action) bool { return a.Target == `button "two"` })
	slices.Reverse(page.Actions)
	want := []string{`button "three"`, `button "one"`}
	if got := used(b.replay(t, b.dir(), &page).Page.Actions); !slices.Equal(got, want) {
		t.Errorf("the replay used %q, want %q", got, want)
	}
	page.Outcome = archive.Partial
	if got := used(b.replay(t, b.dir(), &page).Page.Actions); slices.Index(got, `button "two"`) < len(want) {
		t.Errorf("the replay of a partial page used %q, want the recorded ones and then the other", got)
	}
}

func TestAPageThatAsksForAMissingImageWithoutEndIsSlowed(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/": `<script>function load() { Object.assign(new Image(), { onerror: load, src: "/missing" + ".jpg" }) }</script>
			<button onclick="load()">Gallery</button><button onclick="new Image().src = '/next' + '.png'">Other</button>`,
	})
	b := newTestCapturer(t, Options{})
	if _, err := b.capturer.Capture(t.Context(), Request{URL: site.URL("/")}); err != nil {
		t.Fatal(err)
	}
	b.WantWhole(t, site.URL("/next.png"))
	if hits := site.Hits("/missing.jpg"); hits == 0 || hits > 10 {
		t.Errorf("the missing image was asked for %d times", hits)
	}
}
