package capture

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

// richFiles is a page that reaches the network in every way that a page can.
// Its scripts put their URLs together, so that only running them finds those.
func richFiles(otherOrigin string) fixture.Files {
	return fixture.Files{
		"/": `<!doctype html><title>Rich</title><h1>Many ways</h1>
			<iframe src="/frame"></iframe><iframe src="` + otherOrigin + `/frame"></iframe><script>
			new Worker("/worker" + ".js");
			new SharedWorker("/shared" + ".js");
			navigator.serviceWorker.register("/service" + ".js");
			open("/pop" + "up");
			navigator.sendBeacon("/bea" + "con", "seen");
			fetch("/se" + "arch", {method: "POST", body: "q=amber"});
			Object.assign(document.createElement("a"), {href: "/down" + "load", download: ""}).click();
			const socket = new WebSocket(location.origin.replace("http", "ws") + "/socket");
			socket.onopen = () => socket.send("hello");
			socket.onmessage = e => { if (e.data == "HELLO") new Image().src = "/from-socket" + ".png" };
			</script>`,
		"/frame":      framePage,
		"/popup":      `<script>new Image().src = "/from-popup" + ".png"</script>`,
		"/worker.js":  `fetch("/from-worker" + ".png")`,
		"/shared.js":  `fetch("/from-shared" + ".png")`,
		"/service.js": `oninstall = e => e.waitUntil(fetch("/from-service" + ".png"))`,
		"/beacon":     "",
		"/search":     "results",
		"/download":   fixture.With("a,b", "Content-Disposition", "attachment; filename=table.csv"),
		"/socket":     shout,
	}
}

const framePage = `<p>Framed words</p><script>new Image().src = "/from-frame" + ".png"</script>`

// shout answers a WebSocket's messages in upper case.
func shout(w http.ResponseWriter, r *http.Request) {
	conn, _, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	for {
		message, err := wsutil.ReadClientText(conn)
		if err != nil {
			return
		}
		_ = wsutil.WriteServerBinary(conn, []byte{1, 2, 3})
		_ = wsutil.WriteServerText(conn, []byte(strings.ToUpper(string(message))))
	}
}

func TestEveryExchangeOfAPageIsRecorded(t *testing.T) {
	t.Parallel()
	secure := func(t testing.TB, files fixture.Files) *fixture.Site { return fixture.ServeTLS(t, files) }
	for _, c := range []struct {
		name, chrome string
		serve        func(testing.TB, fixture.Files) *fixture.Site
	}{{"http", "", fixture.Serve}, {"https", "", secure}, {"full Chromium", "chromium", secure}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			other := c.serve(t, fixture.Files{"/frame": framePage})
			site := c.serve(t, richFiles(other.URL("")))
			b := newTestCapturer(t, Options{Chrome: c.chrome})
			result := b.capture(t, site.URL("/"), archive.Complete)

			b.WantWhole(t, site.URLs("/from-frame.png", "/from-worker.png", "/from-shared.png", "/from-service.png",
				"/from-popup.png", "/from-socket.png", "/beacon", "/search", "/download")...)
			b.WantWhole(t, other.URL("/from-frame.png"), "urn:view:"+site.URL("/"))
			for _, s := range []*fixture.Site{site, other} {
				for _, r := range s.Requests() {
					if len(b.Entries(s.URL(r.Path))) == 0 {
						t.Errorf("the server had %s %s, which is not recorded", r.Method, r.Path)
					}
				}
			}
			wantHits(t, site, 1, "/")
			wantText(t, b.text(t, "urn:text:"+site.URL("/")), "Many ways", "Framed words")
			wantText(t, b.text(t, "urn:websocket:"+site.URL("/socket")),
				`"from":"client","text":"hello"`, `"from":"server","binary":"AQID"`, `"from":"server","text":"HELLO"`)
			if posts := b.Records("request", site.URL("/search")); len(posts) != 1 || !strings.HasSuffix(posts[0].Block, "\r\n\r\nq=amber") {
				t.Errorf("the POST is recorded as %q", posts)
			}
			if result.Page.Title != "Rich" || result.Page.Route != "browser" {
				t.Errorf("title %q, route %q", result.Page.Title, result.Page.Route)
			}
		})
	}
}

func TestPagesSettle(t *testing.T) {
	t.Parallel()
	b := newTestCapturer(t, Options{})

	t.Run("timers are run ahead, but not past a request under way", func(t *testing.T) {
		site := fixture.Serve(t, fixture.Files{
			"/": `<script>
				setTimeout(() => new Image().src = "/late" + ".png", 25_000);
				setTimeout(() => fetch("/log" + "out"), 600_000);
				const control = new AbortController();
				setTimeout(() => control.abort(), 20_000);
				fetch("/slow", {signal: control.signal}).then(() => "/answered", () => "/aborted").then(name => new Image().src = name + ".png");
				</script>`,
			"/slow": func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) },
		})
		result := b.capture(t, site.URL("/"), archive.Complete)
		b.WantWhole(t, site.URLs("/late.png", "/answered.png")...)
		wantHits(t, site, 0, "/aborted.png", "/logout")
		if result.Page.Seconds >= 25 {
			t.Errorf("the timer was waited for: the page took %v s", result.Page.Seconds)
		}
	})

	t.Run("a compressed page is shown while it still comes", func(t *testing.T) {
		var site *fixture.Site
		site = fixture.Serve(t, fixture.Files{"/": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			defer packer.Close()
			fmt.Fprint(packer, scriptedPage)
			_ = packer.Flush()
			w.(http.Flusher).Flush()
			for site.Hits("/seen.png") == 0 && r.Context().Err() == nil {
				time.Sleep(20 * time.Millisecond)
			}
		}})
		b.capture(t, site.URL("/"), archive.Complete)
		b.WantWhole(t, site.URLs("/", "/seen.png")...)
	})

	t.Run("dialogs are answered", func(t *testing.T) {
		site := fixture.Serve(t, fixture.Files{"/": `<script>
			onbeforeunload = e => e.preventDefault();
			alert("Welcome");
			if (confirm("Of age?")) new Image().src = "/" + prompt("Name?", "guest") + ".png";
			</script>`})
		b.capture(t, site.URL("/"), archive.Complete)
		b.WantWhole(t, site.URL("/guest.png"))
	})

	t.Run("a script may send the reader on", func(t *testing.T) {
		site := fixture.Serve(t, fixture.Files{
			"/":     `<script>location.replace("/ho" + "me")</script>`,
			"/home": `<title>Home</title><a href="/next">Next</a>`,
		})
		result := b.capture(t, site.URL("/"), archive.Complete)
		if p := result.Page; p.FinalURL != site.URL("/home") || p.Title != "Home" || !slices.Contains(result.Links, site.URL("/next")) {
			t.Errorf("ended at %q, titled %q, with the links %q", p.FinalURL, p.Title, result.Links)
		}
	})

	t.Run("cookies go in and come out", func(t *testing.T) {
		site := fixture.Serve(t, fixture.Files{
			"/":     fixture.With(fixture.Redirect("/page"), "Set-Cookie", "gate=open"),
			"/page": `<script>document.cookie = "script=set"</script><img src="/shown.png" srcset="/unshown.png 3x">`,
		})
		carried := &http.Cookie{Name: "carried", Value: "in", Domain: "127.0.0.1", Path: "/"}
		result := b.request(t, Request{URL: site.URL("/"), Cookies: []*http.Cookie{carried}}, archive.Complete)
		wantHits(t, site, 1, "/page", "/shown.png", "/unshown.png")
		for _, r := range site.Requests("/page", "/shown.png", "/unshown.png") {
			wantText(t, r.Header.Get("Cookie"), "carried=in", "gate=open")
		}
		wantText(t, fmt.Sprint(result.Cookies), "gate=open", "script=set")
	})
}

func TestSloppyAnswersAreKeptByteForByte(t *testing.T) {
	t.Parallel()
	const page = `<title>Old</title><script>new Image().src = "/seen" + ".png"</script>`
	answer := fmt.Sprintf("http/1.1 200\ncontent-TYPE:text/html\nno colon here\nContent-Length: %d, %[1]d\n\n%s", len(page), page)
	site := fixture.Serve(t, fixture.Files{"/": rawAnswer(answer)})
	b := newTestCapturer(t, Options{})
	b.capture(t, site.URL("/"), archive.Complete)
	b.WantWhole(t, site.URL("/seen.png"))
	if records := b.Records("response", site.URL("/")); len(records) != 1 || records[0].Block != answer {
		t.Errorf("recorded %q, want %q", records, answer)
	}
}

// rawAnswer sends these bytes, and hangs up.
func rawAnswer(answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = conn.Write([]byte(answer))
			_ = conn.Close()
		}
	}
}
