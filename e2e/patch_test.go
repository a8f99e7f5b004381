package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

func TestTheViewerShowsAPatchedPageWhole(t *testing.T) {
	busy := func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable) // so the page is tried twice, and its second record is a revisit
		fmt.Fprint(w, "Patched")                     // and so is title.txt, of an error that the index leaves out
	}
	site := fixture.Serve(t, fixture.Files{
		"/": func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("seen"); err != nil { // a redirect that the viewer must not loop on
				http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
				http.Redirect(w, r, "/", http.StatusFound)
				return
			}
			fmt.Fprint(w, `<!doctype html><h1>Waiting</h1><img id=drop src=/drop.png><script src=/app.js></script>`)
		},
		"/drop.png": busy, "/app.js": busy,
	})
	dir, wacz := t.TempDir(), filepath.Join(t.TempDir(), "patched.wacz")
	copal, err := program()
	if err != nil {
		t.Fatal(err)
	}
	capture := exec.CommandContext(t.Context(), copal, "crawl", site.URL("/"), "-o", dir, "--mode", "classic", "--retries", "1")
	output, _ := capture.CombinedOutput()
	if capture.ProcessState.ExitCode() != 3 {
		t.Fatalf("the capture should be partial:\n%s", output)
	}
	site.Add(fixture.Files{
		"/drop.png": fixture.PNG("drop"), "/title.txt": "Patched",
		"/app.js": `fetch("/title" + ".txt").then((r) => r.text()).then((text) => document.querySelector("h1").textContent = text)`,
	})
	runCopal(t, "qa", dir, "--patch", "--allow-private")
	runCopal(t, "export", dir, "-o", wacz)

	inBothViewers(t, wacz, site.URL("/"), func(v *viewerTab) {
		v.want(`document.querySelector("h1").textContent`, "Patched")
		v.want(`String(document.getElementById("drop").naturalWidth > 0)`, "true")
	})
}
