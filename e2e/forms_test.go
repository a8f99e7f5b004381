package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func TestPostbackPagingReplaysInTheViewer(t *testing.T) {
	site := fixture.Serve(t, fixture.Files{"/list.aspx": func(w http.ResponseWriter, r *http.Request) {
		var state strings.Builder
		for range 1000 {
			state.WriteString(rand.Text() + "+/")
		}
		number := cmp.Or(strings.TrimPrefix(r.PostFormValue("__EVENTARGUMENT"), "Page$"), "1")
		fmt.Fprintf(w, `<!doctype html><title>Page %s</title><form id=f method=post action=list.aspx><input type=hidden name=__EVENTARGUMENT>
			<input type=hidden name=__VIEWSTATE value="%s"><script>function post(a) { f.__EVENTARGUMENT.value = a; f.submit() }</script>`,
			number, &state)
		for _, other := range []string{"1", "2", "3"} {
			if other != number {
				fmt.Fprintf(w, `<a id=to%s href="javascript:post('Page$%[1]s')">%[1]s</a> `, other)
			}
		}
	}})
	dir := filepath.Join(t.TempDir(), "list")
	runCopal(t, "crawl", site.URL("/list.aspx"), "-o", dir, "--allow-private")
	runCopal(t, "qa", dir)
	wacz := filepath.Join(t.TempDir(), "list.wacz")
	if err := archive.ExportAll(t.Context(), []string{dir}, wacz, archive.ReadOptions{}); err != nil {
		t.Fatal(err)
	}

	runCopal(t, "check", wacz)

	inBothViewers(t, wacz, site.URL("/list.aspx"), func(v *viewerTab) {
		at := "1"
		for _, number := range []string{"2", "3", "2", "1", "3", "1"} { // the crawl sent only three of these
			v.want(`document.title + " " + document.readyState`, "Page "+at+" complete")
			v.want(fmt.Sprintf(`void document.querySelector("#to%s").click()`, number), "undefined")
			at = number
		}
		v.want("document.title", "Page "+at)
	})
	for _, page := range fixture.Open(t, dir).Pages() {
		if page.Form != nil && page.Form.Label == "3" {
			inBothViewers(t, wacz, page.URL, func(v *viewerTab) { v.want("document.title", "Page 3") })
			return
		}
	}
	t.Error("the third page has no record")
}
