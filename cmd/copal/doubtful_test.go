package main

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

const wikiToken = "9f8a7b6c5d"

// A wiki serves all from /index.php, its login form too. Anonymous visitors may read, except for the pages named Secret.
type wiki struct {
	*fixture.Site
	mu      sync.Mutex
	views   int      // that the session has left
	changes []string // the requests that did something in the member's name
}

func newWiki(t *testing.T, front string) *wiki {
	w := &wiki{}
	w.Site = fixture.Serve(t, fixture.Files{
		"/":          fixture.Redirect("/index.php?title=Front"),
		"/moved":     fixture.Redirect("/index.php?title=Amber"),
		"/shortcut":  fixture.Redirect("/index.php?title=Amber&action=rollback&k=" + wikiToken),
		"/index.php": func(out http.ResponseWriter, r *http.Request) { w.serve(out, r, front) },
		"/notes.pdf": w.change, "/posts/3/zap": w.change, "/api": w.change,
	})
	return w
}

func (w *wiki) isMember(r *http.Request) bool {
	cookie, err := r.Cookie("session")
	return w.views > 0 && (err == nil && cookie.Value == "member" || r.Header.Get("Authorization") == "Bearer member")
}

func (w *wiki) change(_ http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isMember(r) || strings.Contains(r.URL.RawQuery, wikiToken) {
		w.changes = append(w.changes, r.Method+" "+r.URL.String())
	}
}

func (w *wiki) serve(out http.ResponseWriter, r *http.Request, front string) {
	query := r.URL.Query()
	title := query.Get("title")
	if query.Has("k") || query.Has("action") && query.Get("action") != "history" {
		w.change(out, r)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	menu := `<a href="/index.php?title=Front">Forside</a> <a href="/index.php?title=Inn">Logg på</a>`
	switch {
	case title == "Inn" && r.PostFormValue("word") == password:
		w.views = 1000
		http.SetCookie(out, &http.Cookie{Name: "session", Value: "member", Path: "/"})
		http.Redirect(out, r, "/index.php?title=Front", http.StatusSeeOther)
		return
	case title == "Inn":
		_, _ = io.WriteString(out, `<!doctype html><meta charset=utf-8>`+
			`<form method=post><input name=user><input type=password name=word><button>Inn</button></form>`)
		return
	case w.isMember(r):
		w.views--
		menu = `<a href="/index.php?title=Front">Forside</a> <a href="/index.php?title=Ada">Ada</a> ` +
			`<a href="/index.php?action=bye&k=` + wikiToken + `">Ha det</a>`
	case strings.HasPrefix(title, "Secret"):
		http.Redirect(out, r, "/index.php?title=Inn", http.StatusFound)
		return
	default:
		http.SetCookie(out, &http.Cookie{Name: "session", Value: "visitor", Path: "/"})
		title += " for visitors"
	}
	fmt.Fprintf(out, `<!doctype html><meta charset=utf-8><title>%s</title>%s %s`, title, menu, fixture.Prose(r.URL))
	if query.Get("title") == "Front" {
		_, _ = io.WriteString(out, front)
	}
}

func (w *wiki) wantUnchanged(t *testing.T) {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.changes) > 0 {
		t.Errorf("the site was changed by %q", w.changes)
	}
}

func (w *wiki) limitSession(views int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.views = views
}

func (u *user) logInTo(w *wiki) {
	u.env = append(u.env, "COPAL_PASSWORD="+password)
	u.run(exitOK, "login", w.URL("/index.php?title=Inn"), "--profile", "me.json", "--user", "ada").says("an account that can only read")
	w.mu.Lock()
	defer w.mu.Unlock()
	w.changes = nil // by the page that the login led to, which is the operator's own visit
}

func titlesIn(t *testing.T, dir string) (titles []string) {
	for _, page := range fixture.Open(t, dir).Pages() {
		if page.Outcome == archive.Complete {
			titles = append(titles, page.Title)
		}
	}
	return titles
}

const dangerousFront = `
	<a href="/index.php?title=Buy_Nothing_Day">Buy Nothing Day</a> <a href="/index.php?title=Secret_vote">vote</a> <a href=/moved>Old name</a>
	<a href="/index.php?title=Secret_history&action=history">History</a>
	<a href="/index.php?title=Secret_a&emne=1">Rav</a> <a href="/index.php?title=Secret_b&emne=2">Kvae</a>
	<a href="/index.php?title=Amber&action=tilbake&k=` + wikiToken + `">Tilbake</a> <a href=/shortcut>Snarvei</a>
	<a href="/index.php?title=Public&action=lås">Lås</a> <a href="/index.php?title=Secret_c&action=vis">Vis</a>
	<a href=/posts/3/zap data-method=delete>Zap</a> <a href="/notes.pdf?action=fjern">Notes</a>
	<link rel=prefetch href=/posts/3/zap>
	<button onclick="fetch('/index.php?title=Amber&k=` + wikiToken + `')">⚙</button>
	<button onclick="fetch('/api', {method: 'POST', body: 'size=M'})"></button>
	<script>fetch('/api?action=mark_seen', {method: 'POST'}); fetch('/api', {method: 'PUT'})</script>`

func TestALoggedInCrawlChangesNothing(t *testing.T) {
	for _, mode := range []string{"classic", "browser"} {
		t.Run(mode, func(t *testing.T) {
			u, w := newUser(t), newWiki(t, dangerousFront)
			u.logInTo(w)
			args := quickCrawl(w.URL("/"), "--profile", "me.json", "--mode", mode)
			pattern := strings.TrimPrefix(w.URL("/index.php?action=vis&title=*"), "http://")
			run := u.run(exitOK, args...).says("an account that can only read", "Doubtful: "+pattern, "--allow-doubtful")
			if strings.Contains(run.stderr.String(), wikiToken) {
				t.Errorf("the summary shows a token:\n%s", &run.stderr)
			}
			wantText(t, u.read("out/report.json"), `"doubtful":[`, "action=tilbake", "/posts/*/zap", "/notes.pdf?action=fjern")
			titles := titlesIn(t, u.path("out"))
			for _, want := range []string{
				"Buy_Nothing_Day", "Secret_vote", "Secret_history", "Secret_a", "Secret_b", "Amber", "Public for visitors",
			} {
				if !slices.Contains(titles, want) {
					t.Errorf("%s is not among the complete pages %q", want, titles)
				}
			}
			u.run(exitOK, "qa", "out", "--patch", "--profile", "me.json", "--delay", "0", "--mode", mode)
			w.wantUnchanged(t)

			u.run(exitOK, append(args, "--allow-doubtful", pattern, "--allow-doubtful", "/zap$")...)
			if titles := titlesIn(t, u.path("out")); !slices.Contains(titles, "Secret_c") || w.Hits("/posts/3/zap") == 0 {
				t.Errorf("what was allowed was not captured on a resume: %q", titles)
			}
		})
	}
}

func TestACredentialHeaderIsGuardedAsAProfileIs(t *testing.T) {
	u, w := newUser(t), newWiki(t, dangerousFront)
	w.limitSession(1000)
	u.run(exitOK, quickCrawl(w.URL("/"), "-H", "Authorization: Bearer member", "--exclude", "=Inn")...).
		says("an account that can only read", "Doubtful: ")
	w.wantUnchanged(t)
	if titles := titlesIn(t, u.path("out")); !slices.Contains(titles, "Secret_vote") {
		t.Errorf("the pages are %q", titles)
	}
}

func TestALogoutIsNoticedWhereAnonymousVisitorsMayRead(t *testing.T) {
	front := ""
	for n := range 30 {
		front += fmt.Sprintf(`<a href="/index.php?title=Page%d">Page %d</a>`, n, n)
	}
	u, w := newUser(t), newWiki(t, front)
	u.logInTo(w)
	u.write("cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tmember\n")
	for dir, profile := range map[string]string{"out": "me.json", "from-cookies": "cookies.txt"} {
		w.limitSession(15)
		args := []string{"crawl", w.URL("/"), "-o", dir, "--delay", "0", "--mode", "classic", "--profile", profile}
		u.run(exitIncomplete, args...).says("is paused, for its session is lost", "it is shown as to a stranger")
		w.limitSession(1000)
		u.run(exitOK, args...)
		titles := titlesIn(t, u.path(dir))
		if len(titles) < 31 || strings.Contains(strings.Join(titles, " "), "visitors") {
			t.Errorf("with %s, the pages are %q", profile, titles)
		}
	}
	w.limitSession(0)
	u.run(exitIncomplete, "capture", w.URL("/"), "-o", "late", "--mode", "classic", "--profile", "me.json").says("logged out")
}

func TestAFirstReleaseProfileTakesNoRedirectForTheForm(t *testing.T) {
	u, w := newUser(t), newWiki(t, `<a href=/moved>Old name</a>`)
	w.limitSession(1000)
	u.write("cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tmember\n")
	u.write("me.json", `{"copal_profile": 1, "logins": [{"site": "127.0.0.1", "form": "`+w.URL("/index.php")+`"}]}`)
	u.run(exitOK, quickCrawl(w.URL("/"), "--profile", "me.json", "--profile", "cookies.txt")...)
}
