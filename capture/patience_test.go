package capture

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

// found captures a page as a crawl does that has followed a link to it.
func (b *testCapturer) found(t *testing.T, site *fixture.Site, path string) (clicks int) {
	t.Helper()
	result, err := b.capturer.Capture(t.Context(), Request{URL: site.URL(path), Referer: site.URL("/")})
	if err != nil || result.Page.Outcome != archive.Complete {
		t.Fatalf("%s: %v, %+v", path, err, result)
	}
	for _, action := range result.Page.Actions {
		if action.Verb == "click" {
			clicks++
		}
	}
	return clicks
}

func TestALaterPagePaysOnlyForWhatIsNewInIt(t *testing.T) {
	t.Parallel()
	lightbox := func(title, photo string) string {
		return doctype + fmt.Sprintf(`<title>%s</title><button id=open>Enlarge %[1]s</button><div id=box></div><script>
			document.getElementById("open").onclick = async () => {
				await fetch("/caption?%[2]s");
				box.innerHTML = "<button>Original</button>";
				box.firstChild.onclick = () => fetch("/original?%[2]s", { cache: "no-store" }) }</script>`, title, photo)
	}
	var fields strings.Builder
	for _, name := range strings.Fields("Red Green Blue Amber Black White Grey Brown Pink Violet") {
		fmt.Fprintf(&fields, `<p class=%s><label><input type=checkbox onchange="this.title = 1">%[1]s</label>`, name)
	}
	site := fixture.Serve(t, fixture.Files{
		"/a": lightbox("A", "moth"), "/b": lightbox("B", "moth"), "/c": lightbox("C", "fern"),
		"/caption": echoQuery, "/original": echoQuery,
		"/form": doctype + `<meta name=robots content=noindex><form>` + fields.String() + `</form>
			<details><summary>Notes</summary><img loading=lazy src=/notes.png></details>
			<button onclick="fetch('/mo' + 're')">Show more</button>`,
		"/more": "More",
	})
	b := newTestCapturer(t, Options{Mode: Browser})
	for _, page := range []string{"/a", "/b", "/c"} {
		b.found(t, site, page)
	}
	var originals []string
	for _, r := range site.Requests("/original") {
		originals = append(originals, r.Query)
	}
	if got := strings.Join(originals, " "); strings.Count(got, "fern") == 0 || strings.Count(got, "moth") != strings.Count(got, "fern") {
		t.Errorf("the originals were asked for as: %s", got)
	}
	if clicks := b.found(t, site, "/form"); clicks > 8 || site.Hits("/more") == 0 {
		t.Errorf("%d clicks on a page with a form, and %d requests for more", clicks, site.Hits("/more"))
	}
}

func TestAMinorPagePassesOverAViewersButtonsButNotItsPictures(t *testing.T) {
	t.Parallel()
	const tools = "Share Embed Rotate Mirror Caption Colours Credits Frame Licence Measure Grid Ruler"
	site := fixture.Serve(t, fixture.Files{"/": "Home", "/files": doctype + `<meta name=robots content=noindex>
		<img id=thumb src=small.png width=99 height=99><div id=box></div><script>
		let n = 0;
		const show = (step) => box.firstChild.src = "lar" + "ge" + (n = Math.min(Math.max(n + step, 0), 4)) + ".png";
		const add = (innerText, className, onclick) =>
			box.append(Object.assign(document.createElement("button"), { innerText, className, onclick }));
		thumb.onclick = () => {
			box.replaceChildren(new Image());
			show(0);
			for (const name of "` + tools + `".split(" ")) add(name, name, (event) => event.target.title = "on");
			add("‹", "arrow", () => show(-1));
			add("›", "arrow", () => show(1));
		}</script>`})
	b := newTestCapturer(t, Options{Mode: Browser})
	b.found(t, site, "/")
	clicks := b.found(t, site, "/files")
	if site.Hits("/large4.png") == 0 || clicks > 16 {
		t.Errorf("%d clicks, and %d requests for the last picture", clicks, site.Hits("/large4.png"))
	}
}

func echoQuery(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path, r.URL.RawQuery) }

func TestAPageThatRestatesOthersTriesOnlyItsButtons(t *testing.T) {
	t.Parallel()
	page := func(head string) string {
		return doctype + head + `<title>Moths</title><p>The garden tiger flies on warm nights, and rests by day among the nettles.
			<p><img src=/small.png width=99 height=99 onclick="fetch('/vie' + 'wer' + location.search)">
			<p><button onclick="fetch('/no' + 'tes' + location.search)">Notes</button>`
	}
	const noIndex = `<meta name=robots content=noindex>`
	site := fixture.Serve(t, fixture.Files{
		"/moths": page(""), "/old": page(noIndex), "/viewer": echoQuery, "/notes": "Notes",
		"/members": page(noIndex) + `<p>Members may borrow the light trap from the warden for one week in summer.`,
	})
	b := newTestCapturer(t, Options{Mode: Browser})
	for _, step := range []struct {
		path        string
		opensViewer bool
	}{{"/moths?a", true}, {"/old?b", false}, {"/members?c", true}, {"/members?c", true}} {
		viewers, notes := site.Hits("/viewer"), site.Hits("/notes")
		b.found(t, site, step.path)
		if opened := site.Hits("/viewer") > viewers; opened != step.opensViewer || site.Hits("/notes") == notes {
			t.Errorf("%s: the viewer was opened: %t; the notes were asked for %d times", step.path, opened, site.Hits("/notes")-notes)
		}
	}
}

func TestALinkInAKnownLightboxIsPassedOver(t *testing.T) {
	t.Parallel()
	lightbox := func(title, photos string) string {
		return doctype + fmt.Sprintf(`<title>%s</title><button id=open>Enlarge %[1]s</button><div id=box></div><script>
			document.getElementById("open").onclick = async () => {
				for (const photo of [%s]) await fetch("/caption?" + photo);
				box.innerHTML = "<a href=/file>Sizes</a>";
				box.firstChild.onclick = (event) => { event.preventDefault(); fetch("/si" + "zes", { cache: "no-store" }) } }</script>`, title, photos)
	}
	site := fixture.Serve(t, fixture.Files{
		"/a": lightbox("A", `"moth", "fern"`), "/b": lightbox("B", `"moth", "fern"`), "/c": lightbox("C", `"fern"`),
		"/caption": echoQuery, "/sizes": echoQuery,
	})
	b := newTestCapturer(t, Options{Mode: Browser})
	for _, page := range []string{"/a", "/b", "/c"} { // whose photo /a has only loaded ahead
		before := site.Hits("/sizes")
		b.found(t, site, page)
		if asked := site.Hits("/sizes") > before; asked != (page != "/b") {
			t.Errorf("%s: the sizes were asked for: %t", page, asked)
		}
	}
}

func TestAViewerIsOpenedAgainForWhatItsFullScreenHid(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/sizes": "Sizes", "/": doctype + `<button id=thumb>Moth</button>
		<div id=viewer hidden><button id=full>Full screen</button><p><span><button id=sizes role=tab>Sizes</button></span></div><script>
		const show = (open) => { viewer.hidden = !open; thumb.hidden = open; sizes.hidden = false };
		thumb.onclick = () => { history.pushState(null, "", "#moth"); show(true) };
		onpopstate = () => show(Boolean(location.hash));
		full.onclick = () => { sizes.hidden = true; full.remove() };
		sizes.onclick = () => fetch("/si" + "zes")</script>`})
	newTestCapturer(t, Options{Mode: Browser}).found(t, site, "/")
	if site.Hits("/sizes") == 0 {
		t.Error("the sizes were not asked for")
	}
}

func TestASitesTreeIsNotUnfoldedOnEveryPage(t *testing.T) {
	t.Parallel()
	page := func(own int) string {
		return doctype + fmt.Sprintf(`<ul id=tree></ul><ul id=photos></ul><script>
			const add = (list, label, load) => list.appendChild(document.createElement("li")).append(
				Object.assign(document.createElement("button"), { innerText: label, onclick: load }));
			for (let n = 0; n < 40; n++) add(tree, "+", (event) => fetch("/branch?" + n).then(() =>
				event.target.replaceWith(Object.assign(document.createElement("a"), { href: "/topic" + n, innerText: "Topic" }))));
			photos.className = "photos";
			for (let n = 0; n < 15; n++) add(photos, "Photo " + n, () => { new Image().src = "/photo" + (n < 14 ? n : "-own%d") + ".png" })
			</script>`, own)
	}
	site := fixture.Serve(t, fixture.Files{"/a": page(1), "/b": page(2), "/branch": echoQuery})
	b := newTestCapturer(t, Options{Mode: Browser})
	b.found(t, site, "/a")
	first := site.Hits("/branch")
	b.found(t, site, "/b")
	if second := site.Hits("/branch") - first; first < 40 || second > 20 || site.Hits("/photo-own2.png") == 0 {
		t.Errorf("%d branches on the first page, %d on the second; %d requests for its own photo", first, second, site.Hits("/photo-own2.png"))
	}
}
