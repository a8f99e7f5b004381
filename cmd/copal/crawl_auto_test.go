package main

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

func TestOnlyPagesWithWhatTheScriptsSeekGoToTheBrowser(t *testing.T) {
	u := newUser(t)
	const pages = 20
	site := fixture.Serve(t, fixture.Files{
		"/app.js": `for (const p of document.getElementsByClassName("chart")) new Image().src = "/chart" + p.title + ".png";
			addEventListener("click", (e) => { const p = e.target.closest("q"); if (p) new Image().src = "/source" + p.title + ".png" })`,
		"/p": html(func(r *http.Request) string {
			n := number(r)
			special := map[int]string{9: `<p class=chart title=9>Sales by year</p>`, 14: `<q title=14>As she said</q>`}[n]
			return fmt.Sprintf(`<span id=%c></span><h2 id=on-%[1]c>On</h2><a href="">Here</a><a href=?%d>Next</a>%s%s<script src=/app.js></script>`,
				'a'+n, min(n+1, pages), fixture.Prose(n), special)
		}),
	})
	var rendered []int
	for i, page := range u.run(exitOK, quickCrawl(site.URL("/p?1"), "--mode", "auto", "--json")...).pages() {
		if page.Route == "browser" {
			rendered = append(rendered, i+1)
		}
	}
	if fmt.Sprint(rendered) != "[1 2 9 14]" {
		t.Errorf("these went to the browser: %v", rendered)
	}
	wantHits(t, site, 1, "/chart9.png", "/source14.png")
}
