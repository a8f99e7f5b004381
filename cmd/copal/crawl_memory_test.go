package main

import (
	"fmt"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

func TestSharedControlsAreRememberedOverAResumeAndByWorkers(t *testing.T) {
	u := newUser(t)
	files := fixture.Files{"/menu": fixture.With("ok", "Cache-Control", "no-store")}
	for n := 1; n <= 5; n++ {
		files[fmt.Sprint("/", n)] = fmt.Sprintf(`<!doctype html><title>Page %d</title><a href=/%d>On</a>
			<nav><p><button onclick="fetch('/menu')">Menu</button></nav>
			<main><p>%s<p><button onclick="new Image().src = location.pathname + '.png'">Photo</button></main>`, n, min(n+1, 5), fixture.Prose(n))
	}
	site := fixture.Serve(t, files)
	args := quickCrawl(site.URL("/1"), "--mode", "browser", "--scope", "host")
	wantMenu := func(run *invocation, want bool) {
		t.Helper()
		pages := run.pages()
		if len(pages) == 0 {
			t.Error("no page was captured")
		}
		for _, page := range pages {
			pressed := false
			for _, action := range page.Actions {
				pressed = pressed || action.Target == `button "Menu"`
			}
			if pressed != want {
				t.Errorf("on %s, the menu was pressed: %t; actions: %+v", page.URL, pressed, page.Actions)
			}
		}
	}
	wantMenu(u.run(exitOK, append(args, "--json", "--limit", "3")...), true)
	wantMenu(u.run(exitOK, append(args, "--json", "--limit", "4")...), false)

	url := fixture.RedisURL(fixture.StartRedis(t).Address)
	worker := u.worker(url)
	u.run(exitOK, append(args, "--limit", "5", "--redis", url, "--workers", "0")...).says("5 complete")
	worker.drain(exitOK)
	wantMenu(worker, false)
	fixture.Open(t, u.path("out")).WantWhole(t, site.URLs("/menu", "/1.png", "/4.png", "/5.png")...)
}
