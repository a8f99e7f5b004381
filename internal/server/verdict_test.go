package server

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/server/jobs"
)

func failWith(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "No", status) }
}

// wantIncomplete holds a job's count against its list of errors.
func (c *client) wantIncomplete(j jobs.Job, done, incomplete int) {
	c.t.Helper()
	if listed := c.pages("lacking=true&collection=" + j.ID).Items; j.Progress.Done != done || j.Progress.Incomplete() != incomplete ||
		len(listed) != incomplete {
		c.t.Errorf("the job has %+v and lists %+v; want %d of %d incomplete", j.Progress, listed, incomplete, done)
	}
}

func TestAPatchChangesAllTheConsolesAccounts(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	const script = "<html><script src=/app.js></script>"
	site := fixture.Serve(t, fixture.Files{
		"/": script + "<a href=a>A</a><a href=shut>Shut</a>", "/a": script, "/behind": "<html>Behind",
		"/app.js": failWith(http.StatusBadGateway), "/shut": failWith(http.StatusForbidden),
	})
	j := c.finish("POST /crawls", fmt.Sprintf(`{"seeds": [%q], "delay": "0s", "mode": "classic"}`, site.URL("/")))
	c.wantIncomplete(j, 3, 3)
	qa, screen := "POST /jobs/"+j.ID+"/qa", "GET /jobs/"+j.ID+"/qa"
	c.finish(qa, "")
	c.want(http.StatusOK, "3 gaps on 3 pages", screen, c.curator, "")
	c.want(http.StatusOK, "blocked, 1 gap", screen, c.curator, "")
	c.wantIncomplete(c.finish(qa, `{"patch": true}`), 3, 3)
	c.want(http.StatusOK, "nothing could be fetched: 3 gaps before, 3 after", screen, c.curator, "")

	site.Add(fixture.Files{"/app.js": "", "/shut": "<html><a href=behind>On</a>"})
	c.wantIncomplete(c.finish(qa, `{"patch": true}`), 4, 0)
	c.want(http.StatusOK, "4 pages patched: 3 gaps before, 0 after", screen, c.curator, "")
	c.want(http.StatusOK, "Added later", fmt.Sprint("GET /pages/", c.pages("url=" + site.URL("/a")).Items[0].ID), c.curator, "")
}

func TestCapturingABlockedPageAgainKeepsTheOldCapture(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{"/": failWith(http.StatusForbidden)})
	j := c.finish("POST /captures", fmt.Sprintf(`{"url": %q}`, site.URL("/")))
	c.want(http.StatusOK, "The site turned Copal away.", "GET /jobs/"+j.ID, c.curator, "")
	old := c.pages("collection=" + j.ID).Items[0]

	site.Add(fixture.Files{"/": "<html>Open"})
	c.wantIncomplete(c.finish("POST /jobs/"+j.ID+"/resume", ""), 1, 0)
	versions := c.pages("collection=" + j.ID).Items
	if len(versions) != 2 || versions[0].Outcome != archive.Complete || versions[1].Outcome != archive.Blocked ||
		!versions[1].Time.Equal(old.Time) {
		t.Errorf("the versions are %+v", versions)
	}
}
