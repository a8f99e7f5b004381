package botwall

import (
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/classify/outline"
	"github.com/copal-archive/copal/internal/net/http1"
)

func TestWallsAreKnownByWhatTheyDo(t *testing.T) {
	const (
		reload  = `<script>setTimeout(() => location.reload(), 5000)</script>`
		unknown = "Tunakagua kivinjari chako kabla ya kuendelea."
	)
	for name, c := range map[string]struct {
		status       int
		text, markup string
		unlisted     bool
		reason       string
		mayBeCheck   bool
	}{
		"unlisted reload": {200, unknown, reload, true, "reloads itself", true},
		"own address": {
			200, "", `<script src=/a.js></script><script>document.cookie = f(); location.href = "https://a.test/p?i=1"</script>`,
			false, "sets a cookie", true,
		},
		"refresh":      {200, "Subiri…", `<meta http-equiv=refresh content=5>`, false, "reloads itself", true},
		"accepted":     {202, "", `<script src=/a.js></script>`, false, "wait for a check", true},
		"interstitial": {200, "", `<script>send("/_sec/verify?provider=interstitial")</script>`, false, "Akamai", true},
		"refused":      {503, unknown, `<script src=/a.js></script>`, false, "", true},

		"maintenance": {503, "Down for maintenance", reload, true, "", false},
		"scoreboard":  {200, "Home 2, Away 1", reload, false, "", false},
		"camera":      {200, "", `<img src=now.jpg><meta http-equiv=refresh content=5>`, false, "", false},
		"application": {200, "Loading…", `<div id=root></div><script src=/a.js></script>` + reload, true, "", false},
		"redirect":    {200, "Redirecting…", `<script>location.replace("/new")</script>`, false, "", false},
		"form":        {200, "", `<input><script>document.cookie = "a=1"; location.reload()</script>`, true, "", false},
	} {
		p := Page{Address: "https://a.test/p", Status: c.status, Text: c.text, Message: c.text, NoIndex: c.unlisted}
		p.Outline = outline.Read(strings.NewReader(c.markup))
		if c.unlisted {
			p.Header = http1.Header{}.With("Cache-Control", "private, no-store")
		}
		if got := Detect(p); !strings.Contains(got, c.reason) || (got == "") != (c.reason == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.reason)
		}
		if got := MayBeCheck(p); got != c.mayBeCheck {
			t.Errorf("%s: MayBeCheck is %v", name, got)
		}
	}
}
