package main

import (
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

func TestQAFindsWhatFailsOnlyInTheViewer(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{
		"/whole": `<p>` + fixture.Prose("whole") + `<img src=a.png>`, "/a.png": fixture.PNG("a"), "/story.txt": fixture.Prose("story"),
		// It stands for a page that rewriting breaks.
		"/picky": `<p id=story></p><script>fetch(window.wbinfo ? "/else" + "where.txt" : "/story.txt")
			.then((r) => r.ok ? r.text() : "").then((text) => story.textContent = text)</script>`,
	})
	u.run(exitOK, "capture", site.URL("/whole"), site.URL("/picky"), "-o", "out")
	u.run(exitOK, "qa", "out")
	results := u.run(exitIncomplete, "qa", "out", "--viewer", "--json").results()
	picky := results[site.URL("/picky")]
	wantText(t, strings.Join(picky.ViewerFaults, "; "), "of its first words", "does not get "+site.URL("/elsewhere.txt"))
	wantText(t, u.read("out/qa/report.html"), picky.InViewer, "In the readers")
	if whole := results[site.URL("/whole")]; picky.Gaps > 0 || len(whole.ViewerFaults) > 0 {
		t.Errorf("the results are %+v", results)
	}
	u.run(exitUsage, "qa", "out", "--viewer", "--mode", "classic").says("needs a browser")
}
