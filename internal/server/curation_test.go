package server

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/search"
)

func (c *client) dirOf(j jobs.Job) string { return filepath.Join(c.config.Dir, collectionsDir, j.ID) }

func (c *client) readerFinds(query string) int {
	c.t.Helper()
	return len(decode[database.List[search.Page]](c.want(http.StatusOK, "", "GET /api/v1/pages?"+query, c.reader, "")).Items)
}

func TestACuratorsCollectionHoldsJobs(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{"/a/": "Amber resin", "/b/": "Copal resin", "/c/": "Kauri resin"})
	c.want(http.StatusBadRequest, "1 to 200 letters", "POST /api/v1/collections", c.curator, `{"name": " "}`)
	name := strings.Repeat("琥", 80)
	made := decode[search.Collection](c.api("POST /collections", fmt.Sprintf(`{"name": %q, "description": "<b>Resins"}`, name)))
	within := fmt.Sprintf(`"collection": %q`, made.ID)
	first := c.finish("POST /crawls", fmt.Sprintf(`{"seeds": [%q], "mode": "classic", "delay": "0s", %s}`, site.URL("/a/"), within))
	second, third := c.crawl(site.URL("/b/"), "classic"), c.crawl(site.URL("/c/"), "classic")
	c.want(http.StatusBadRequest, "Make it first", "PATCH /api/v1/jobs/"+second.ID, c.curator, fmt.Sprintf(`{"collection": %q}`, third.ID))
	moved := decode[jobs.Job](c.api("PATCH /jobs/"+second.ID, fmt.Sprintf(`{"name": %q, %s}`, name, within)))
	if moved.Name != name || !idle(moved) {
		t.Errorf("the job is %+v", moved)
	}
	firstPart := decode[database.List[search.Collection]](c.api("GET /collections?limit=1", ""))
	rest := decode[database.List[search.Collection]](c.api("GET /collections?after="+firstPart.Next, ""))
	found := c.readerFinds("q=resin&collection=" + made.ID)
	if firstPart.Items[0].Pages != 2 || len(rest.Items) != 1 || rest.Items[0].ID != third.ID || found != 2 {
		t.Errorf("the collections are %+v and %+v", firstPart, rest)
	}
	c.want(http.StatusOK, "&lt;b&gt;Resins", "GET /pages?collection="+made.ID, c.reader, "")
	c.want(http.StatusOK, "/jobs/"+first.ID, "GET /pages?collection="+made.ID, c.curator, "")
	c.want(http.StatusConflict, "holds jobs", "DELETE /api/v1/collections/"+made.ID, c.curator, "")

	c.api("PATCH /jobs/"+first.ID, `{"decision": "rejected"}`)
	for range 2 {
		c.replays("/web/2999id_/"+site.URL("/a/"), http.StatusNotFound)
		c.want(http.StatusNotFound, "", "GET /api/v1/collections/"+first.ID, c.reader, "")
		if c.readerFinds("collection="+made.ID) != 1 || len(c.pages("q=amber").Items) != 1 {
			t.Error("the rejected job is found by a reader, or not by a curator")
		}
		c.restart()
	}
	c.api("PATCH /jobs/"+first.ID, `{"decision": "accepted", "collection": ""}`)
	c.replays("/web/2999id_/"+site.URL("/a/"), http.StatusOK)
	c.api("PATCH /jobs/"+second.ID, `{"decision": "", "collection": ""}`)
	c.api("DELETE /collections/"+made.ID, "")
}

func TestDeletingAJobRemovesAllOfItAndBreaksNoRevisit(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{"/": "<html>Amber <img src=a.png>", "/held/": fixture.Hang})
	source, dependent, apart := c.crawl(site.URL("/"), "classic"), c.crawl(site.URL("/"), "classic"), c.crawl(site.URL("/"), "classic")
	collection, err := archive.Open(c.dirOf(dependent), archive.Options{DedupeFrom: []string{c.dirOf(source)}})
	if err != nil || collection.Close() != nil {
		t.Fatal(err)
	}
	c.want(http.StatusOK, "other jobs share its files", "GET /jobs/"+source.ID+"/delete", c.curator, "")
	c.want(http.StatusConflict, "shares this one's files", "DELETE /api/v1/jobs/"+source.ID, c.curator, "")

	var size int64
	files, _ := filepath.Glob(filepath.Join(c.dirOf(dependent), "archive", "*"))
	for _, file := range files {
		info, _ := os.Stat(file)
		size += info.Size()
	}
	if going := decode[jobs.Deletion](c.api("GET /jobs/"+dependent.ID+"/deletion", "")); going.Pages != 1 || going.Size != size {
		t.Errorf("%+v would go, of %d bytes", going, size)
	}
	for _, j := range []jobs.Job{dependent, source} {
		c.api("GET /jobs/"+j.ID+"/wacz", "")
		c.api("DELETE /jobs/"+j.ID, "")
		c.want(http.StatusNotFound, "no such job", "GET /api/v1/jobs/"+j.ID, c.curator, "")
		_ = filepath.WalkDir(c.config.Dir, func(path string, _ fs.DirEntry, _ error) error {
			if strings.Contains(path, j.ID) {
				t.Errorf("%s is left", path)
			}
			return nil
		})
	}
	if left := c.pages("q=amber").Items; len(left) != 1 || left[0].Collection != apart.ID {
		t.Errorf("the pages left are %+v", left)
	}
	if lines := c.replays("/web/cdx?url="+site.URL("/a.png"), http.StatusOK); strings.Count(lines, "\n") != 1 {
		t.Errorf("the index has\n%s", lines)
	}
	c.replays("/web/2000id_/"+site.URL("/a.png"), http.StatusOK)

	running := decode[jobs.Job](c.api("POST /crawls", fmt.Sprintf(`{"seeds": [%q], "mode": "classic", "delay": "0s"}`, site.URL("/held/"))))
	c.want(http.StatusConflict, "Stop it first", "DELETE /api/v1/jobs/"+running.ID, c.curator, "")
	fixture.Await(t, "the page's request", func() bool { return site.Hits("/held/") > 0 })
	c.api("POST /jobs/"+running.ID+"/pause", "")
	c.api("DELETE /jobs/"+running.ID, "")
}
