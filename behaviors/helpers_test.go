package behaviors_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
)

// A visit is one capture of a page in testdata.
type visit struct {
	*capture.Result
	site    *fixture.Site
	archive *fixture.Archive
}

// visitPage captures testdata/NAME.html, which must end as wanted. The site also responds to POSTs to these paths.
func visitPage(t *testing.T, name string, options behaviors.Options, want archive.Outcome, posts ...string) visit {
	t.Helper()
	entries, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	files := fixture.Files{}
	for _, entry := range entries {
		if files["/"+entry.Name()], err = os.ReadFile(filepath.Join("testdata", entry.Name())); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range posts {
		files[path] = func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) }
	}
	site, dir := fixture.Serve(t, files), t.TempDir()
	capturer, err := capture.Open(t.Context(), dir, capture.Options{AllowPrivate: true, Behaviors: options})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := capturer.Close(); err != nil {
			t.Error(err)
		}
	})
	result, err := capturer.Capture(t.Context(), capture.Request{URL: site.URL("/" + name + ".html"), Seed: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("actions: %+v", result.Page.Actions)
		}
	})
	if result.Page.Outcome != want {
		t.Errorf("the page is %s (%s), want %s", result.Page.Outcome, result.Page.Reason, want)
	}
	return visit{result, site, fixture.Open(t, dir)}
}

// wantImages takes names such as "tip", or "row:3" for row1 to row3.
func (v visit) wantImages(t *testing.T, names string) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		stem, last, numbered := strings.Cut(name, ":")
		if !numbered {
			v.archive.WantWhole(t, v.site.URL("/"+name+".png"))
			continue
		}
		count, err := strconv.Atoi(last)
		if err != nil {
			t.Fatal(err)
		}
		for i := range count {
			v.archive.WantWhole(t, v.site.URL(fmt.Sprintf("/%s%d.png", stem, i+1)))
		}
	}
}

func (v visit) wantNoImages(t *testing.T, names string) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		if v.site.Hits("/"+name+".png") > 0 {
			t.Errorf("%s was asked for", name)
		}
	}
}

func (v visit) wantLinks(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if !slices.Contains(v.Links, v.site.URL(path)) {
			t.Errorf("%s is not among the links %v", path, v.Links)
		}
	}
}

// count returns how many actions have this verb, and this text in their target.
func (v visit) count(verb, target string) (n int) {
	for _, action := range v.Page.Actions {
		if action.Verb == verb && strings.Contains(action.Target, target) {
			n++
		}
	}
	return n
}
