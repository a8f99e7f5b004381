package server

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

func TestSearchTakesWhatPeopleType(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{
		"/":            `<a href=/wiki/Z%C3%BCrich>1</a><a href=/old>2</a>Written in Node.js 3.14 by ada@example.org`,
		"/wiki/Zürich": "A lake and a river", "/old": fixture.Redirect("/moved/here"), "/moved/here": "A river and a lake",
	})
	c.crawl(site.URL("/"), "classic")
	for typed, want := range map[string]string{
		"Node.js": "/", "3.14": "/", "ada@example.org": "/", "/wiki/Zürich": "/wiki/Z%C3%BCrich", "“lake and a river”": "/wiki/Z%C3%BCrich",
		site.URL("/wiki/Zürich#History"): "/wiki/Z%C3%BCrich", site.URL("/moved/here#top"): "/old",
	} {
		found := c.pages("q=" + url.QueryEscape(typed)).Items
		if len(found) != 1 || found[0].URL != site.URL(want) {
			t.Errorf("%s finds %+v, want %s", typed, found, want)
		}
	}
}

func TestTheConsolesQALeavesThatOfTheCommandAlone(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	j := c.crawl(fixture.Serve(t, fixture.Files{"/": "Home"}).URL("/"), "classic")
	dir := filepath.Join(c.config.Dir, collectionsDir, j.ID, "qa")
	if err := os.MkdirAll(filepath.Join(dir, "pictures"), 0o700); err != nil {
		t.Fatal(err)
	}
	c.finish("POST /jobs/"+j.ID+"/qa", "")
	latest := c.finish("POST /jobs/"+j.ID+"/qa", "").QA.ID
	left, _ := filepath.Glob(filepath.Join(dir, "*"))
	if list := strings.Join(left, " "); len(left) != 2 || !strings.Contains(list, "pictures") || !strings.Contains(list, latest) {
		t.Errorf("the folder has %q", left)
	}
}

func TestATokensNameIsCountedInLetters(t *testing.T) {
	c := newClient(t, Config{})
	for name, status := range map[string]int{
		strings.Repeat("館", 200): http.StatusOK, strings.Repeat("館", 201): http.StatusBadRequest, "  ": http.StatusBadRequest,
	} {
		c.want(status, "name", "POST /api/v1/tokens", c.curator, fmt.Sprintf(`{"name": %q, "role": "reader"}`, name))
	}
}
