package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

// A person is at a screen of Xvfb's, and works it with xdotool.
type person struct {
	*user
	display string
}

func newPerson(t *testing.T) *person {
	p := &person{user: newUser(t)}
	screen := fixture.Start(t, exec.Command("sh", "-c", "exec Xvfb -displayfd 1 -screen 0 1280x900x24 -nolisten tcp 2>/dev/null"))
	fixture.Await(t, "Xvfb", func() bool { return screen.Output() != "" })
	p.display = "DISPLAY=:" + strings.TrimSpace(screen.Output())
	p.env = append(p.env, p.display, "WAYLAND_DISPLAY=")
	return p
}

func (p *person) do(args ...string) (ok bool) {
	cmd := exec.CommandContext(p.t.Context(), "xdotool", args...)
	cmd.Env = append(os.Environ(), p.display, "LC_ALL=C.UTF-8")
	return cmd.Run() == nil
}

// sees waits for a window with this title, and gives it the keyboard.
func (p *person) sees(title string) {
	p.t.Helper()
	fixture.Await(p.t, "the window "+title, func() bool { return p.do("search", "--onlyvisible", "--name", title, "windowfocus", "--sync") })
}

// logInInteractively has the page say when it has the keyboard, since keys that come sooner are lost.
func (p *person) logInInteractively() {
	p.t.Helper()
	p.sees("Log in")
	fixture.Await(p.t, "a click to arrive", func() bool {
		return p.do("mousemove", "400", "500", "click", "1") && p.do("search", "--name", "Ready")
	})
	p.do("type", "ada\t"+typable+"\n")
	p.sees("Members")
}

const typable = "c0rrect horse&staple"

func interactiveSite(t *testing.T) *memberSite {
	c := newMemberSite(t, 0)
	c.password, c.extra = typable, `<script>onclick = () => { document.forms[1].user.focus(); document.title = "Ready" }</script>`
	return c
}

func TestInteractiveLogin(t *testing.T) {
	p, c := newPerson(t), interactiveSite(t)
	run := p.start("login", c.URL("/login"), "--profile", "me.json")
	p.logInInteractively()
	p.closeWindow()
	run.wait(exitOK)
	p.run(exitOK, "capture", c.URL("/club/page"), "--profile", "me.json", "-o", "out", "--mode", "classic")
}

func (p *person) closeWindow() {
	p.t.Helper()
	fixture.Await(p.t, "the window to close", func() bool {
		return !p.do("search", "--onlyvisible", "--name", "Members") || !p.do("sleep", "2", "key", "ctrl+w")
	})
}

func TestInteractiveCapture(t *testing.T) {
	p, c := newPerson(t), interactiveSite(t)
	run := p.start("capture", c.URL("/login"), "-o", "out", "--interactive", "--json")
	p.logInInteractively()
	p.closeWindow()
	if pages := run.wait(exitOK).pages(); len(pages) != 2 || pages[1].URL != c.URL("/club/") || pages[1].Title != "Members" {
		t.Errorf("the pages: %+v", pages)
	}
	stored := fixture.Open(t, p.path("out"))
	stored.WantWhole(t, c.URL("/club/"), "urn:text:"+c.URL("/club/"))
	wantText(t, stored.Records("request", c.URL("/login"))[1].Block, "user=ada&word=*****")
	wantNowhere(t, p.path("out"), c.secrets()...)
	p.run(exitOK, "check", "out", "out/out.wacz")
}

func TestExactReplayHasFlashInAPopup(t *testing.T) {
	p := newPerson(t)
	site := fixture.Serve(t, fixture.Files{
		"/": `<title>Entrance</title><body onclick="window.shown ??= open('/movie', '', 'width=300,height=300')" style="height: 100vh">`,
		"/movie": `<embed src=gone.swf><script>
			customElements.whenDefined("ruffle-embed").then(() => document.title = "Emulated")</script>`,
	})
	p.run(exitOK, "capture", site.URL("/"), site.URL("/movie"), "-o", "out", "--mode", "classic")
	run := p.start("view", "out", "--exact", "--url", site.URL("/"))
	p.sees("Entrance")
	fixture.Await(t, "Ruffle in the popup", func() bool {
		return p.do("mousemove", "600", "600", "click", "1") && p.do("search", "--name", "Emulated")
	})
	_ = run.Process.Signal(os.Interrupt)
	_ = run.Wait()
}

func TestExactReplay(t *testing.T) {
	p := newPerson(t)
	site := fixture.Serve(t, fixture.Files{
		"/": `<body onclick="location = '/next'" style="height: 100vh"><script>
			fetch("/drawn/" + Math.floor(Math.random() * 1e9)).then((r) => document.title = "At " + location.host + " " + r.status)</script>`,
		"/next": `<script>fetch("/never").catch(() => ({})).then((r) => document.title = r.ok ? "Online" : "Members")</script>`,
	})
	p.run(exitOK, "capture", site.URL("/"), site.URL("/next"), "-o", "out", "--behaviors", "none")
	site.Add(fixture.Files{"/never": "Live"})
	before := len(site.Requests())
	run := p.start("view", "out", "--exact", "--url", site.URL("/"))
	p.sees("At " + site.Address() + " 404") // which only the capture's own random number gets
	fixture.Await(t, "a click to arrive", func() bool {
		return p.do("mousemove", "400", "500", "click", "1") && p.do("search", "--name", "Members")
	})
	p.sees("Members")
	p.closeWindow()
	run.wait(exitOK)
	if after := len(site.Requests()); after != before {
		t.Errorf("the live site had %d requests", after-before)
	}
	p.run(exitUsage, "view", "out", "--exact", "--date", "soon").says("2026-01-31")
}
