package capture

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

const noIndex = `<meta name=robots content="noindex,nofollow">`

func withStatus(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(code)
		fmt.Fprint(w, body)
	}
}

func TestAWallThatKeepsReloadingIsSoonLeft(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": doctype + `<p>Subiri kidogo…<script>setTimeout(() => location.reload(), 300)</script>`})
	newTestCapturer(t, Options{}).capture(t, site.URL("/"), archive.Blocked)
	if hits := site.Hits("/"); hits > 3*maxCheckLoads {
		t.Errorf("it was asked for %d times", hits)
	}
}

// A judgedPage is served at /NAME, and must end so.
type judgedPage struct {
	file    any
	outcome archive.Outcome
	reason  string
}

func wantOutcomes(t *testing.T, files fixture.Files, pages map[string]judgedPage, modes ...Mode) {
	t.Helper()
	for name, page := range pages {
		files["/"+name] = page.file
	}
	site := fixture.Serve(t, files)
	for _, mode := range modes {
		b := newTestCapturer(t, Options{Mode: mode, Behaviors: onlyConsent})
		for name, page := range pages {
			got := b.capture(t, site.URL("/"+name), page.outcome).Page
			if got.Outcome != page.outcome || !strings.Contains(got.Reason, page.reason) {
				t.Errorf("%s, in %s mode: the reason is %q, want %q", name, mode, got.Reason, page.reason)
			}
		}
	}
}

func TestWallsAreBlocked(t *testing.T) {
	t.Parallel()
	const anubis = "/.within.website/x/cmd/anubis/static/js/main.mjs"
	files := fixture.Files{
		"/_Incapsula_Resource": "", "/_fs-ch-1a/assets/styles.css": "", "/Yq/8x": "", anubis: "",
		"/.well-known/sgcaptcha/": "<title>Kontrolle</title><p>Bitte Geduld.",
	}
	wantOutcomes(t, files, map[string]judgedPage{
		"imperva": {noIndex + `<script src="/_Incapsula_Resource?SWJIYLWA=1"></script><body>`, archive.Blocked, "Imperva"},
		"fastly":  {`<link rel=stylesheet href=/_fs-ch-1a/assets/styles.css><title>Client Challenge</title>`, archive.Blocked, "Fastly"},
		"siteground": {
			withStatus(202, `<meta http-equiv=refresh content="0;/.well-known/sgcaptcha/?r=%2F">`), archive.Blocked, "SiteGround",
		},
		"imunify": {`<h1>Kérjük, várjon</h1><form id=wsidchk-form><input type=hidden name=wsidchk></form>`, archive.Blocked, "Imunify360"},
		"akamai":  {`<script src=/Yq/8x></script><div id=sec-if-cpt-container style="display: none">Powered by</div>`, archive.Blocked, "Akamai"},
		"anubis": {
			noIndex + `<title>Проверка</title><script id=anubis_challenge type=application/json>{}</script><p>` +
				strings.Repeat("Сайт защищён от программ, которые собирают его страницы. ", 35),
			archive.Blocked, "Anubis",
		},
		"loop":    {`<p>Subiri…<script>document.cookie = "a=1"; setTimeout(() => location.reload(), 99)</script>`, archive.Blocked, "reloads"},
		"russian": {`<h1>Проверяем ваш браузер</h1><p>Пожалуйста, подождите.`, archive.Blocked, "being checked"},
	}, Classic, Auto, Browser)
}

func TestErrorMessagesAreNoPages(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/a": `<title>Shop</title><h1>Oops! Something went wrong.</h1><a href=/>Back to the shop's front page</a>`,
		"/b": fixture.With([]byte("<p>\xd1\xe0\xe9\xf2 \xe2\xf0\xe5\xec\xe5\xed\xed\xee \xed\xe5\xe4\xee\xf1\xf2\xf3\xef\xe5\xed"),
			"Content-Type", "text/html; charset=windows-1251"),
		"/c": `<title>Database Error</title><h1>Error establishing a database connection</h1>`,
		"/d": `<title>Page not found | Museum</title><nav>` + manyLinks + `</nav><h1>Page not found</h1><footer>Open every day</footer>`,
	})
	for _, mode := range []Mode{Classic, Browser} {
		b := newTestCapturer(t, Options{Mode: mode, Behaviors: onlyConsent})
		for path, reason := range map[string]string{"/a": "went wrong", "/b": "maintenance", "/c": "database", "/d": "not found"} {
			result := b.capture(t, site.URL(path), archive.Failed)
			wantText(t, result.Page.Reason, reason)
			if result.Retry != (path != "/d") {
				t.Errorf("%s: Retry is %v", path, result.Retry)
			}
		}
		wantText(t, b.request(t, Request{URL: site.URL("/d")}, archive.Skipped).Page.Reason, "dead link")
	}
}

func TestAnEmptyShellIsPartial(t *testing.T) {
	t.Parallel()
	const app = `<script src=/app.js></script>`
	files := fixture.Files{"/app.js": status(403), "/site.css": status(403), "/data": status(403), "/lib.js": ""}
	wantOutcomes(t, files, map[string]judgedPage{
		"loading":  {`<title>App</title><p>Loading…</p>` + app, archive.Partial, "app.js"},
		"unknown":  {`<p>Inapakia</p>` + app, archive.Partial, "app.js"},
		"blank":    {`<script src=/lib.js></script>` + app, archive.Partial, "app.js"},
		"menu":     {`<nav>` + manyLinks + `</nav><main>読み込み中</main>` + app, archive.Partial, "app.js"},
		"gone":     {`<h1>Atlas</h1><div id=root></div><script src=/gone.js></script>`, archive.Partial, "gone.js"},
		"unstyled": {`<link rel=stylesheet href=/site.css><p>We open at nine.`, archive.Partial, "site.css"},
	}, Classic, Browser)
	wantOutcomes(t, files, map[string]judgedPage{
		"list": {`<p>Cargando...</p><script>fetch("/data")</script>`, archive.Partial, "/data"},
	}, Auto)
}

func TestAShortRealPageIsComplete(t *testing.T) {
	t.Parallel()
	const optional = `<script src=/extra.js></script><script src=/gone.js></script>`
	files := fixture.Files{"/extra.js": status(403), "/draw.js": `c.getContext("2d").fillRect(0, 0, 9, 9)`, "/lost": "<h1>404 Not Found</h1>"}
	pages := map[string]judgedPage{}
	for name, markup := range map[string]string{
		"poem":     `<title>Something went wrong</title><h1>Something went wrong</h1>between the thaw and the plum,<br>and nobody wrote it down.`,
		"notice":   `<p>The reading room is closed for maintenance on Monday.` + optional,
		"picture":  `<img src=/a.png>` + optional,
		"frameset": optional + `<frameset><frame src=/lost></frameset>`,
		"flash":    `<embed src=/intro.swf width=550 height=400>` + optional,
		"canvas":   `<canvas id=c></canvas><script src=/draw.js></script>` + optional,
		"login":    noIndex + `<form><input name=user><input type=password><button>Log in</button></form>Verify you are human` + optional,
		"article": `<h1>Checking your browser</h1><p>Anubis puts <code>&lt;script id="anubis_challenge"&gt;</code> in its page. ` +
			strings.Repeat("A CAPTCHA asks you to prove that you are human. ", 10),
		"stub":     `<meta http-equiv=refresh content="8; url=/poem"><p>Please wait, you will be redirected…` + optional,
		"score":    noIndex + `<meta http-equiv=refresh content=60><p>Home 2, Away 1`,
		"app":      `<div id=app></div><div style="display: none">Something went wrong</div><script>app.append("Forty maps")</script>`,
		"404.html": `<h1>Page not found</h1>`,
	} {
		pages[name] = judgedPage{markup, archive.Complete, ""}
	}
	wantOutcomes(t, files, pages, Classic, Browser)
}

// checkedSite shows the check in place of /story, until its cookie is there. /pass refuses an answer that comes within a second.
func checkedSite(t *testing.T, check http.HandlerFunc) *fixture.Site {
	return fixture.Serve(t, fixture.Files{
		"/later.js": `setTimeout(() => location.reload(), 5000)`,
		"/wall.css": status(503), "/front": doctype + "<title>Front</title><p>Welcome.",
		"/story": func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("in"); err != nil {
				http.SetCookie(w, &http.Cookie{Name: "since", Value: time.Now().Format(time.RFC3339Nano)})
				check(w, r)
				return
			}
			fmt.Fprint(w, doctype+"<title>Story</title><p>It was a dark night.")
		},
		"/pass": func(w http.ResponseWriter, r *http.Request) {
			since, _ := time.Parse(time.RFC3339Nano, strings.TrimPrefix(r.Header.Get("Cookie"), "since="))
			if time.Since(since) < time.Second {
				http.Error(w, "too soon", http.StatusForbidden)
				return
			}
			http.SetCookie(w, &http.Cookie{Name: "in", Value: "1"})
			http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
		},
	})
}

func TestThePageBehindACheckIsTheOneThatIsJudged(t *testing.T) {
	t.Parallel()
	const wall = doctype + `<title>Wait</title><link rel=stylesheet href=/wall.css><p>Checking your browser<a href=/trap></a>`
	const work = `const end = Date.now() + 1500; setInterval(() => Date.now() > end && postMessage(1), 50)`
	for name, check := range map[string]http.HandlerFunc{
		"timer":   withStatus(503, wall+`<script>setTimeout(() => location.replace("/pass?to=/story"), 4000)</script>`),
		"refresh": withStatus(403, wall+`<meta http-equiv=refresh content="2; url=/pass?to=/story">`),
		"worker": withStatus(200, wall+`<script>const worker = new Worker(URL.createObjectURL(new Blob(["`+work+`"])));
			worker.onmessage = () => { worker.terminate(); location.replace("/pass?to=/front") }</script>`),
		"cookie":    withStatus(200, `<script>document.cookie = "in=1"; location.reload()</script>`),
		"unknown":   withStatus(200, `<p>Subiri kidogo…<script>document.cookie = "in=1"</script><script src=/later.js></script><title>-</title>`),
		"disguised": withStatus(200, `<script>document["coo" + "kie"] = "in=1"; location["rel" + "oad"]()</script>`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, b := checkedSite(t, check), newTestCapturer(t, Options{Mode: Auto, Behaviors: onlyConsent})
			result := b.capture(t, site.URL("/story"), archive.Complete)
			page := result.Page
			if page.Title != "Story" || page.Status != http.StatusOK || len(page.Problems) > 0 || len(result.Links) > 0 || result.Throttled {
				t.Errorf("got %+v", result)
			}
			wantText(t, fmt.Sprint(result.Cookies), "in=1")
			wantText(t, b.text(t, "urn:text:"+page.URL), "dark night")
			last := slices.MaxFunc(b.Entries(page.URL), func(a, b archive.Entry) int { return a.Time.Compare(b.Time) })
			if page.Time.Sub(last.Time).Abs() >= time.Millisecond {
				t.Errorf("the page's time is %v, and that of its last response %v", page.Time, last.Time)
			}
			replay := b.replay(t, b.dir(), &page)
			wantText(t, replay.Page.Title, "Story")
			wantGaps(t, replay)
		})
	}
}

func TestNothingIsPressedOnAWall(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/": doctype + `<p>Please verify you are human. <button onclick="fetch('/answer')">Continue</button><script>let ready = true</script>`,
	})
	newTestCapturer(t, Options{}).capture(t, site.URL("/"), archive.Blocked)
	wantHits(t, site, 0, "/answer")
}

func TestASiteNamedLikeATrackerIsExplored(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/": doctype + `<h1>Tables</h1><button id=b>Load more</button><img src="/pixel.gif?r=1"><script>let n = 0;
			b.onclick = async () => { await fetch("/table" + ++n + ".png"); if (n == 8) b.remove() }</script>`,
		"/pixel.gif": status(500),
	})
	b := newTestCapturer(t, web{"stats.example.com:80": site}.options(Options{}))
	b.capture(t, "http://stats.example.com/", archive.Complete)
	wantHits(t, site, 1, "/table8.png")
}
