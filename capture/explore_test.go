package capture

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/sitefacts"
	"github.com/copal-archive/copal/internal/fixture"
)

// templateSite serves /1, /2 and so on. Body returns what stands under a page's heading.
func templateSite(t *testing.T, body func(path string) string) *fixture.Site {
	t.Helper()
	files := fixture.Files{}
	for n := 1; n <= 200; n++ {
		path := fmt.Sprint("/", n)
		files[path] = `<!doctype html><title>Page ` + path + `</title><h1>Page ` + path + `</h1><script>
			const show = (name) => document.body.append(Object.assign(new Image(), {src: name + ".png"}))</script>` + body(path)
	}
	return fixture.Serve(t, files)
}

// pagePaths returns paths of a templateSite that are spot checks, or that are none.
func pagePaths(count int, spotChecks bool) (paths []string) {
	for n := 1; len(paths) < count; n++ {
		if path := fmt.Sprint("/", n); sitefacts.IsSpotCheck(path) == spotChecks {
			paths = append(paths, path)
		}
	}
	return paths
}

func wantPressed(t *testing.T, r *Result, want ...string) {
	t.Helper()
	var got []string
	for _, action := range r.Page.Actions {
		if _, label, ok := strings.Cut(action.Target, `"`); ok && action.Verb == "click" {
			got = append(got, strings.TrimSuffix(label, `"`))
		}
	}
	slices.Sort(got)
	if got = slices.Compact(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%s: pressed %q, want %q; actions: %+v", r.Page.URL, got, want, r.Page.Actions)
	}
}

func TestSharedControlsAreLeftToTheFirstPagesAndSpotChecks(t *testing.T) {
	t.Parallel()
	site := templateSite(t, func(string) string {
		return `<nav><p><button onclick="this.classList.toggle('open')">Menu</button></nav>
			<header><p><button onclick="show('/help')">Help</button></header>
			<footer><p><button onclick="this.after(Object.assign(document.createElement('a'), {href: '/about'}))">Links</button></footer>
			<main><p><button onclick="show(location.pathname + '-comments')">Comments</button></main>
			<aside><p><button onclick="tools.hidden = false">Tools</button>
				<p id=tools hidden><button onclick="show(location.pathname + '-map')">Map</button></aside>`
	})
	b := newTestCapturer(t, Options{Mode: Browser})
	all, own := []string{"Menu", "Help", "Links", "Comments", "Tools", "Map"}, []string{"Comments", "Tools", "Map"}
	for i, path := range pagePaths(5, false) {
		r := b.capture(t, site.URL(path), archive.Complete)
		b.WantWhole(t, site.URLs(path+"-comments.png", path+"-map.png", "/help.png")...)
		if i < 3 {
			wantPressed(t, r, all...)
			continue
		}
		wantPressed(t, r, own...)
		wantGaps(t, b.replay(t, b.dir(), &r.Page))
	}
	wantPressed(t, b.capture(t, site.URL(pagePaths(1, true)[0]), archive.Complete), all...)
}

func TestAControlThatOnlyLooksTheSameIsNew(t *testing.T) {
	t.Parallel()
	paths := pagePaths(4, false)
	site := templateSite(t, func(path string) string {
		name := ""
		if path == paths[3] {
			name = "late"
		}
		return strings.ReplaceAll(`<header><p><button data-name="NAME" onclick="dataset.name && show('/data')">Data</button></header>
			<main data-name="NAME"><p><button onclick="closest('main').dataset.name && show('/outer')">Outer</button></main>
			<aside><p><button aria-controls=panel onclick="panel.dataset.name && show('/target')">Target</button></aside>
			<div id=panel data-name="NAME" hidden></div>
			<footer><p><button id=handled>Handler</button></footer>
			<article><p><button onclick="comments && show('/comments')">Show comments</button></article>
			<script>var comments = "NAME"; handled.addEventListener("click", () => "NAME" && show("/handler"))</script>`, "NAME", name)
	})
	b := newTestCapturer(t, Options{Mode: Browser})
	for _, path := range paths {
		b.capture(t, site.URL(path), archive.Complete)
	}
	b.WantWhole(t, site.URLs("/data.png", "/outer.png", "/target.png", "/handler.png", "/comments.png")...)
}

func TestARequestForThePageCountsThoughItBringsNothing(t *testing.T) {
	t.Parallel()
	site := templateSite(t, func(string) string {
		return `<header><p><button onclick="fetch('/notes' + location.pathname)">Notes</button></header>
			<footer><p><button onclick="fetch('/by-referrer')">Related</button></footer>`
	})
	site.Add(fixture.Files{"/by-referrer": fixture.With(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Referer())
	}, "Cache-Control", "no-store")})
	b := newTestCapturer(t, Options{Mode: Browser})
	for _, path := range pagePaths(4, false) {
		wantPressed(t, b.capture(t, site.URL(path), archive.Complete), "Notes", "Related")
	}
}

func TestASpotCheckThatDisagreesRevokesTheMemory(t *testing.T) {
	t.Parallel()
	paths, spotCheck := pagePaths(5, false), pagePaths(1, true)[0]
	site := templateSite(t, func(path string) string {
		return fmt.Sprintf(`<script>var has = %t</script><p><button onclick="has && show(location.pathname)">Figure</button>`,
			path == spotCheck || path == paths[4])
	})
	b := newTestCapturer(t, Options{Mode: Browser})
	for _, path := range paths[:3] {
		b.capture(t, site.URL(path), archive.Complete)
	}
	skipped := b.capture(t, site.URL(paths[3]), archive.Complete)
	wantPressed(t, skipped)
	if replay := b.replay(t, b.dir(), &skipped.Page); len(replay.Page.Actions) > 0 {
		t.Errorf("the replay did more than the capture: %+v", replay.Page.Actions)
	}
	wantText(t, notes(b.capture(t, site.URL(spotCheck), archive.Complete)), "did something else here")
	b.capture(t, site.URL(paths[4]), archive.Complete)
	b.WantWhole(t, site.URLs(spotCheck+".png", paths[4]+".png")...)
}

func TestAViewerThatAsksForALanguageIsNoPreference(t *testing.T) {
	t.Parallel()
	site := templateSite(t, func(string) string {
		return `<p><button onclick="fetch('/caption?lang=en'); show(location.pathname)">Photo</button>`
	})
	site.Add(fixture.Files{"/caption": "A photo"})
	b := newTestCapturer(t, Options{Mode: Browser})
	for _, path := range pagePaths(2, false) {
		b.capture(t, site.URL(path), archive.Complete)
		b.WantWhole(t, site.URL(path+".png"))
	}
}

func TestChangesAreSeenInAPopup(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/": doctype + `<button onclick="open('/gal' + 'lery', '', 'width=600,height=400')">Enter</button>`,
		"/gallery": doctype + `<button id=next>Next</button><p id=stage></p><script>let n = 0;
			next.onclick = () => {
				if (n < 9) stage.innerHTML = "Room " + "abcdefghi"[n++] + " <a href=/ro" + "om" + n + ">Visit</a>";
				if (n == 9) new Image().src = "/la" + "st.png";
			}</script>`,
	})
	result, err := newTestCapturer(t, Options{Mode: Browser}).capturer.Capture(t.Context(), Request{URL: site.URL("/")})
	if err != nil {
		t.Fatal(err)
	}
	if links := fmt.Sprint(result.Links); site.Hits("/last.png") == 0 || !strings.Contains(links, "/room2") {
		t.Errorf("the links are %s, after %+v", links, result.Page.Actions)
	}
}
