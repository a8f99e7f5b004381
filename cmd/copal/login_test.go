package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

const password = "c0rrect hörse&staple"

// A memberSite is a site for members, whose sessions may last only so many pages.
type memberSite struct {
	*fixture.Site
	mu       sync.Mutex
	sessions map[string]int // pages left
	lifetime int
	password string
	extra    string // markup for the form's page
}

func newMemberSite(t *testing.T, pages int) *memberSite {
	c := &memberSite{sessions: map[string]int{}, lifetime: 1000, password: password}
	index := `<a href=/logout>Leave</a><a href=/club/end>Sign out</a><a href=/club/board>Board</a><a href=app>App</a>`
	for n := range pages {
		index += fmt.Sprintf(`<a href=page?%d>Page</a>`, n)
	}
	c.Site = fixture.Serve(t, fixture.Files{
		"/login": c.login,
		"/club/": c.members(index + `<script>localStorage.token ??= "t-" + Math.random()
			if (!localStorage.cache) fetch("words" + ".txt").then((r) => r.text()).then((text) => localStorage.cache = text)</script>`),
		"/club/words.txt": strings.Repeat("cached words ", 1000),
		"/club/page":      c.members(`<img src=/club/seal.png>`),
		"/club/app":       c.members(`<script>fetch("/club/api", {headers: {Authorization: "Bearer " + localStorage.token}})</script>`),
		"/club/api":       "{}",
		"/club/board":     fixture.Redirect("/login"),
	})
	return c
}

func (c *memberSite) login(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("user") != "ada" || r.PostFormValue("word") != c.password {
		_, _ = io.WriteString(w, `<!doctype html><meta charset=utf-8><title>Log in</title><form action=/find><input name=q></form>
			<form method=post><input name=user autofocus><input type=password name=word><button>Log in</button></form>`+c.extra)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	id := rand.Text()
	c.sessions[id] = c.lifetime
	http.SetCookie(w, &http.Cookie{Name: "session", Value: id, Path: "/", HttpOnly: true})
	http.Redirect(w, r, "/club/", http.StatusSeeOther)
}

func (c *memberSite) members(page string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		cookie, err := r.Cookie("session")
		if err != nil || c.sessions[cookie.Value] == 0 {
			http.Redirect(w, r, "/login?next="+url.QueryEscape(r.URL.String()), http.StatusFound)
			return
		}
		c.sessions[cookie.Value]--
		http.SetCookie(w, &http.Cookie{Name: "session", Value: cookie.Value, Path: "/"})
		_, _ = io.WriteString(w, "<!doctype html><title>Members</title>"+fixture.Prose(r.URL)+page)
	}
}

func (c *memberSite) secrets() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	secrets := []string{password, url.QueryEscape(password), "staple"}
	for id := range c.sessions {
		secrets = append(secrets, id)
	}
	return secrets
}

func (u *user) logIn(c *memberSite) {
	u.t.Helper()
	u.env = append(u.env, "COPAL_PASSWORD="+password)
	u.run(exitOK, "login", c.URL("/login"), "--profile", "me.json", "--user", "ada").says("ended at " + c.URL("/club/"))
}

// wantNowhere searches all the files of a collection, and within those that are packed.
func wantNowhere(t *testing.T, dir string, secrets ...string) {
	t.Helper()
	var search func(files fs.FS)
	search = func(files fs.FS) {
		_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
			content, _ := fs.ReadFile(files, name)
			if packed, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err == nil {
				search(packed)
			} else if packed, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
				content, _ = io.ReadAll(packed)
			}
			for _, secret := range secrets {
				if bytes.Contains(content, []byte(secret)) {
					t.Errorf("%s holds %q", filepath.Join(dir, name), secret)
				}
			}
			return nil
		})
	}
	search(os.DirFS(dir))
}

func TestALoggedInCrawlKeepsItsSecrets(t *testing.T) {
	u, c := newUser(t), newMemberSite(t, 3)
	u.env = append(u.env, "COPAL_PASSWORD=wrong")
	u.run(exitCouldNotRun, "login", c.URL("/login"), "--profile", "me.json", "--user", "ada").says("asks for the password again")
	u.logIn(c)
	saved := u.read("me.json")
	if info, _ := os.Stat(u.path("me.json")); info.Mode().Perm() != 0o600 || strings.Contains(saved, "staple") {
		t.Errorf("the profile has the mode %v, and holds %s", info.Mode(), saved)
	}

	run := u.run(exitIncomplete, quickCrawl(c.URL("/club/"), "--profile", "me.json", "--mode", "auto", "--wacz", "-v")...)
	run.says("6 pages: 5 complete, 1 blocked", "though the profile is still logged in")
	wantHits(t, c.Site, 0, "/logout", "/club/end")
	token := strings.TrimPrefix(c.Requests("/club/api")[0].Header.Get("Authorization"), "Bearer ")
	wantText(t, saved, `"token": "`+token+`"`)
	u.write("out/log", run.stderr.String())
	wantNowhere(t, u.path("out"), append(c.secrets(), token)...)
	record := fixture.Open(t, u.path("out")).Records("response", c.URL("/club/page?1"))[0]
	wantText(t, record.Header.Get("Copal-Masked")+record.Block, "Cookie, Set-Cookie", "session=**********", "; Path=/")
	u.run(exitOK, "check", "out", "out/out.wacz")

	u.run(exitOK, "capture", c.URL("/club/page?9"), "--profile", "me.json", "--no-mask", "-o", "plain")
	wantText(t, fixture.Open(t, u.path("plain")).Records("request", c.URL("/club/seal.png"))[0].Block, c.secrets()[3])
	u.run(exitOK, "qa", "plain", "--patch", "--url", c.URL("/club/page?10"), "--profile", "me.json", "--delay", "0")
	fixture.Open(t, u.path("plain")).WantWhole(t, c.URL("/club/page?10"))
	if u.read("me.json") != saved {
		t.Error("the profile was written to")
	}
}

func TestALostSessionPausesTheSiteUntilANewLogin(t *testing.T) {
	u, c := newUser(t), newMemberSite(t, 40)
	c.lifetime = 10
	u.logIn(c)
	args := quickCrawl(c.URL("/club/"), "--profile", "me.json", "--per-host", "2", "--exclude", "board")
	before := c.Hits("/login")
	u.run(exitIncomplete, args...).says("is paused, for its session is lost", "it asks for a login")
	if logins := c.Hits("/login") - before; logins > 2 {
		t.Errorf("the login page was captured %d times", logins)
	}
	c.lifetime = 1000
	u.logIn(c)
	u.run(exitOK, args...).says("42 pages: 42 complete")
	for _, page := range fixture.Open(t, u.path("out")).Pages() {
		if page.Title != "Members" {
			t.Errorf("%s is %q", page.URL, page.Title)
		}
	}
}

func TestBasicAndCookiesGoOnlyWhereTheyBelong(t *testing.T) {
	u := newUser(t)
	otherSite := fixture.Serve(t, nil)
	elsewhere := strings.Replace(otherSite.URL("/far.png"), "127.0.0.1", "localhost", 1)
	site := fixture.Serve(t, fixture.Files{"/": func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `<html><img src=%s><img src=%s>`, otherSite.URL("/near.png"), elsewhere)
	}})
	u.env = append(u.env, "COPAL_PASSWORD="+password)
	u.run(exitOK, "login", site.URL("/"), "--profile", "me.json", "--user", "ada", "--basic")
	u.write("cookies.txt", "# Netscape HTTP Cookie File\r\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tticket\tgolden-ticket\r\n")
	for _, mode := range []string{"browser", "classic"} {
		u.run(exitOK, "capture", site.URL("/"), "-o", "out", "--mode", mode, "--allow-private",
			"--profile", "me.json", "--profile", "cookies.txt")
		wantText(t, site.Requests("/")[site.Hits("/")-1].Header.Get("Cookie"), "ticket=golden-ticket")
	}
	for _, r := range otherSite.Requests() {
		if r.Header.Get("Authorization") != "" || r.Path == "/far.png" && r.Header.Get("Cookie") != "" {
			t.Errorf("%s got %v", r.Path, r.Header)
		}
	}
	basic := base64.StdEncoding.EncodeToString([]byte("ada:" + password))
	wantNowhere(t, u.path("out"), basic, "golden-ticket")
	u.run(exitOK, "capture", site.URL("/"), "-o", "plain", "--mode", "classic", "--allow-private", "--profile", "me.json", "--no-mask")
	wantNowhere(t, u.path("plain"), basic)
}

func TestCredentialsDoNotCrossABrokenCertificate(t *testing.T) {
	u := newUser(t)
	site := fixture.ServeTLS(t, fixture.Files{"/": "Hello"})
	u.write("cookies.txt", "127.0.0.1\tFALSE\t/\tTRUE\t0\tticket\tgolden\n")
	u.env = append(u.env, "COPAL_PASSWORD="+password)
	args := []string{"capture", site.URL("/"), "-o", "out", "--mode", "classic"}
	u.run(exitIncomplete, append(args, "--profile", "cookies.txt")...).says("--insecure-credentials")
	u.run(exitIncomplete, append(args, "-H", "Authorization: Bearer x")...).says("--insecure-credentials")
	u.run(exitCouldNotRun, "login", site.URL("/"), "--profile", "me.json", "--user", "ada").says("--insecure-credentials")
	wantHits(t, site, 0, "/")
	u.run(exitOK, append(args, "--profile", "cookies.txt", "--insecure-credentials")...)
}

func TestOtherSignsOfALostSession(t *testing.T) {
	u, c := newUser(t), newMemberSite(t, 0)
	c.Add(fixture.Files{
		"/club/moved":  `<body><script>history.replaceState(0, "", "/signin"); document.body.innerHTML = "<input type=email>"</script>`,
		"/club/empty":  `<script>fetch("/club/denied")</script>`,
		"/club/denied": withStatus(http.StatusUnauthorized), "/club/closed": withStatus(http.StatusForbidden),
	})
	c.lifetime = 1
	u.logIn(c)
	for path, want := range map[string]string{"moved": "logged out", "closed": "logged out", "empty": "partial"} {
		u.run(exitIncomplete, "capture", c.URL("/club/"+path), "--profile", "me.json", "-o", "out").says(want)
	}
}

func TestACacheFromTheLoginDoesNotHideWhatAReaderNeeds(t *testing.T) {
	u, c := newUser(t), newMemberSite(t, 0)
	u.logIn(c)
	wantText(t, u.read("me.json"), "cached words")
	u.run(exitOK, "capture", c.URL("/club/"), "--profile", "me.json", "-o", "out")
	fixture.Open(t, u.path("out")).WantWhole(t, c.URL("/club/words.txt"))
}
