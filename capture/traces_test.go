package capture_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
)

func openCapturer(t *testing.T, options capture.Options) *capture.Capturer {
	t.Helper()
	t.Parallel()
	options.AllowPrivate = true
	capturer, err := capture.Open(t.Context(), t.TempDir(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := capturer.Close(); err != nil {
			t.Error(err)
		}
	})
	return capturer
}

func mustCapture(t *testing.T, capturer *capture.Capturer, request capture.Request) *capture.Result {
	t.Helper()
	result, err := capturer.Capture(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func settingCookie(cookie, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", cookie+"; Path=/")
		fmt.Fprint(w, body)
	}
}

func wantCookies(t *testing.T, result *capture.Result, want string) {
	t.Helper()
	var pairs []string
	for _, c := range result.Cookies {
		pairs = append(pairs, c.Name+"="+c.Value)
	}
	slices.Sort(pairs)
	if got := strings.Join(pairs, " "); got != want {
		t.Errorf("the cookies that go on are %q, want %q; actions: %+v", got, want, result.Page.Actions)
	}
}

func TestExploringLeavesNoTrace(t *testing.T) {
	capturer := openCapturer(t, capture.Options{})
	page := `<!doctype html><meta charset=utf-8><a href=/a>A</a> <a href=/b>B</a><script>document.cookie = "loaded=yes"</script>
		<p><button onclick="fetch('/choose?sprog=ko')">한국어</button>
		<p><button onclick="fetch('/server?lang=ko')">Korean</button>
		<p><button onclick="localStorage.theme = 'dark'; fetch('/dark')">Night</button>
		<p><button onclick="fetch('/renew')">Details</button>
		<p><button onclick="document.cookie = 'opened=1'; new Image().src = '/photo' + location.pathname + '.png'">Photo</button>`
	site := fixture.Serve(t, fixture.Files{
		"/a": settingCookie("session=a1b2c3d4e5f6", page), "/b": page, "/server": "ok", "/dark": "ok",
		"/choose": settingCookie("sprog=ko", "ok"), "/renew": settingCookie("session=f6e5d4c3b2a1", "ok"),
	})
	first := mustCapture(t, capturer, capture.Request{URL: site.URL("/a"), Seed: true})
	wantCookies(t, first, "loaded=yes session=f6e5d4c3b2a1")
	if cookie := site.Requests("/server")[0].Header.Get("Cookie"); cookie != "" {
		t.Errorf("a preference was chosen within the session: %s", cookie)
	}
	if cookie := site.Requests("/renew")[0].Header.Get("Cookie"); strings.Contains(cookie, "sprog") {
		t.Errorf("the rest of the page was explored with %s", cookie)
	}

	before := site.Hits("/choose") + site.Hits("/server") + site.Hits("/dark")
	elsewhere, err := capture.Open(t.Context(), t.TempDir(), capture.Options{AllowPrivate: true})
	if err != nil {
		t.Fatal(err)
	}
	defer elsewhere.Close()
	mustCapture(t, elsewhere, capture.Request{URL: site.URL("/b"), Facts: first.Learned})
	if again := site.Hits("/choose") + site.Hits("/server") + site.Hits("/dark") - before; again > 0 || site.Hits("/photo/b.png") == 0 {
		t.Errorf("on the next page, %d preferences were pressed, and the photo was asked for %d times", again, site.Hits("/photo/b.png"))
	}
}

func TestAnEntryGateStaysOpen(t *testing.T) {
	capturer := openCapturer(t, capture.Options{})
	site := fixture.Serve(t, fixture.Files{"/": `<!doctype html><div style="position: fixed; inset: 0; background: white">Are you over 18?
		<button onclick="document.cookie = 'minor=1'">No</button>
		<button onclick="document.cookie = 'adult=1'; this.parentNode.remove()">Kyllä</button></div>`})
	wantCookies(t, mustCapture(t, capturer, capture.Request{URL: site.URL("/"), Seed: true}), "adult=1")
}

func TestALanguageThatALinkChoosesEndsWithItsPage(t *testing.T) {
	capturer := openCapturer(t, capture.Options{Mode: capture.Classic})
	site := fixture.Serve(t, fixture.Files{"/": func(w http.ResponseWriter, r *http.Request) {
		settingCookie("L="+r.FormValue("l"), "<p>Hello")(w, r)
	}})
	wantCookies(t, mustCapture(t, capturer, capture.Request{URL: site.URL("/?l=ko")}), "")
	wantCookies(t, mustCapture(t, capturer, capture.Request{URL: site.URL("/?l=en")}), "L=en")
	wantCookies(t, mustCapture(t, capturer, capture.Request{URL: site.URL("/?l=ko"), Seed: true}), "L=ko")
}

func TestAPostThatAPageNeedsIsSentOrMissed(t *testing.T) {
	const needs = `<script>const need = (path, name) => fetch(path, {method: "POST", body: "[7]"}).then(() => new Image()` +
		`.src = "/" + name + ".png")</script>`
	pages := map[string]string{
		"player": `<div class=play style="height: 50px" onclick="need('/rpc/Create', 'player')"></div>`,
		"worded": `<button onclick="need('/x', 'worded')">Tiedot</button>`,
		"framed": `<div style="height: 50px" onclick="this.innerHTML = '<iframe src=/frame></iframe>'"></div>`,
	}
	for _, loggedIn := range []bool{false, true} {
		t.Run(fmt.Sprint("logged in: ", loggedIn), func(t *testing.T) {
			options := capture.Options{}
			if loggedIn {
				options.Header = http.Header{"Authorization": {"Bearer member"}}
			}
			capturer := openCapturer(t, options)
			site := fixture.Serve(t, fixture.Files{
				"/rpc/Create": "{}", "/x": "{}", "/frame": "<!doctype html>" + needs + `<script>need("/rpc/Create", "framed")</script>`,
			})
			for name, markup := range pages {
				site.Add(fixture.Files{"/" + name: "<!doctype html>" + needs + markup})
				page := mustCapture(t, capturer, capture.Request{URL: site.URL("/" + name), Seed: true}).Page
				sent := site.Hits("/"+name+".png") > 0
				if sent == loggedIn || (page.Outcome == archive.Partial) != loggedIn {
					t.Errorf("%s: sent is %t, and the page is %s (%s)", name, sent, page.Outcome, page.Reason)
				}
			}
		})
	}
}

func TestAControlThatOnlySendsACommandIsPressedOnce(t *testing.T) {
	capturer := openCapturer(t, capture.Options{Header: http.Header{"Authorization": {"Bearer member"}}})
	page := `<!doctype html><script>const post = (body) => fetch("/api", {method: "POST", body: new URLSearchParams(body)})</script>
		<a href=/>Home</a><p><button onclick="post('action=pin')">Pin</button>
		<p><button onclick="post('action=save&click=1'); if (location.search) fetch('/no' + 'tes')">Notes</button>`
	site := fixture.Serve(t, fixture.Files{"/": page, "/notes": "Notes"})
	isPin := func(a archive.Action) bool { return a.Verb == "click" && strings.Contains(a.Target, "Pin") }
	pressed := func(result *capture.Result) bool { return slices.ContainsFunc(result.Page.Actions, isPin) }
	first := mustCapture(t, capturer, capture.Request{URL: site.URL("/"), Seed: true})
	second := mustCapture(t, capturer, capture.Request{URL: site.URL("/?b"), Seed: true, Facts: first.Learned})
	if !pressed(first) || pressed(second) || site.Hits("/notes") == 0 || site.Hits("/api") > 0 {
		t.Errorf("the actions are %+v, and then %+v", first.Page.Actions, second.Page.Actions)
	}
}
