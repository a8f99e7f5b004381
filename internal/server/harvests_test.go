package server

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/search"
)

type changes = map[harvests.Change]int

// harvestAgain holds the new harvest's counts against want, and against its lists.
func (c *client) harvestAgain(j jobs.Job, want changes) jobs.Job {
	c.t.Helper()
	j = c.finish("POST /jobs/"+j.ID+"/resume", "")
	latest := decode[database.List[harvests.Harvest]](c.api("GET /jobs/"+j.ID+"/harvests", "")).Items[0]
	if !maps.Equal(latest.Pages, want) || latest.Number != j.Harvest.Number {
		c.t.Errorf("harvest %d is %+v, want %v", j.Harvest.Number, latest, want)
	}
	for _, change := range harvests.Changes {
		if listed := c.harvested(j, change); len(listed) != want[change] {
			c.t.Errorf("harvest %d lists as %s %+v", latest.Number, change, listed)
		}
	}
	return j
}

func (c *client) harvested(j jobs.Job, change harvests.Change) []harvests.Page {
	c.t.Helper()
	path := fmt.Sprintf("/jobs/%s/harvests/%d?change=%s", j.ID, j.Harvest.Number, change)
	c.want(http.StatusOK, "Harvest", "GET "+path, c.curator, "")
	return decode[harvests.Detail](c.api("GET "+path, "")).Items
}

func TestEachHarvestSaysWhatChanged(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	var token atomic.Int32
	site := fixture.Serve(t, fixture.Files{
		"/":     `<a href=same>1</a><a href=token>2</a><a href=edited>3</a><a href=gone>4</a><a href=picture>5</a><a href=later>6</a>`,
		"/same": "<html>Amber", "/edited": "<html><p>Rosin is a <b>yellow</b> resin.", "/gone": "<html>Myrrh",
		"/picture": "<html><img src=a.png>Jet",
		"/token": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<html data-token=%d>Copal`, token.Add(1))
		},
	})
	j := c.crawl(site.URL("/"), "classic")
	site.Add(fixture.Files{
		"/edited": "<html><p>Rosin is a <b>brittle</b> resin.", "/gone": failWith(http.StatusGone), "/later": "<html>Dammar",
		"/a.png": fixture.PNG("other"),
	})
	j = c.harvestAgain(j, changes{harvests.Same: 3, harvests.Changed: 2, harvests.Gone: 1, harvests.New: 1})
	c.want(http.StatusOK, "What changed", "GET /jobs/"+j.ID, c.curator, "")

	edited := c.pages("url=" + site.URL("/edited")).Items[0]
	compared := decode[search.Comparison](c.api(fmt.Sprintf("GET /pages/%d/comparison", edited.ID), ""))
	want := []search.Passage{
		{Change: "same", Text: "Rosin is a"}, {Change: "removed", Text: "yellow"}, {Change: "added", Text: "brittle"},
		{Change: "same", Text: "resin."},
	}
	if !slices.Equal(compared.Passages, want) {
		t.Errorf("the differences are %+v", compared.Passages)
	}
	c.want(http.StatusOK, "<ins>brittle</ins>", fmt.Sprintf("GET /pages/%d/comparison?with=%d", compared.Earlier.ID, edited.ID), c.reader, "")

	site.Add(fixture.Files{"/same": failWith(http.StatusForbidden)})
	j = c.harvestAgain(j, changes{harvests.Same: 5, harvests.Unchecked: 1})
	c.want(http.StatusOK, "<h2>Errors", "GET /jobs/"+j.ID, c.curator, "")
	site.Add(fixture.Files{"/same": "<html>Amber", "/gone": "<html>Myrrh"})
	j = c.harvestAgain(j, changes{harvests.Same: 6, harvests.New: 1})
	c.wantIncomplete(j, 7, 0)
	if listed := decode[search.Collection](c.api("GET /collections/"+j.ID, "")); j.Holdings.Pages != 7 || listed.Holdings != j.Holdings {
		t.Errorf("the job holds %+v, and its collection %+v", j.Holdings, listed.Holdings)
	}
}

func TestAnUnchangedPageInTheBrowserIsMarked(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	const page = `<html><p id=p></p><script>fetch("data.txt").then((r) => r.text()).then((text) => p.textContent = text)</script>`
	site := fixture.ServeTLS(t, fixture.Files{"/": page, "/data.txt": "Amber"})
	j := c.harvestAgain(c.crawl(site.URL("/"), "browser"), changes{harvests.Same: 1})
	c.want(http.StatusOK, "unchanged", fmt.Sprint("GET /pages/", c.harvested(j, harvests.Same)[0].ID), c.reader, "")
	site.Add(fixture.Files{"/data.txt": "Copal"})
	changed := c.harvested(c.harvestAgain(j, changes{harvests.Changed: 1}), harvests.Changed)[0]
	earlierPicture := fmt.Sprintf("/pages/%d/pictures/view", changed.Earlier)
	c.want(http.StatusOK, earlierPicture, fmt.Sprintf("GET /pages/%d/comparison", changed.ID), c.reader, "")
}

func TestAScheduleIsKeptOnAFakeClock(t *testing.T) {
	var now atomic.Pointer[time.Time]
	now.Store(new(time.Date(2031, 3, 28, 12, 0, 0, 0, time.UTC))) // the Friday before summer time
	c := newClient(t, Config{AllowPrivate: true, Now: func() time.Time { return *now.Load() }})
	site := fixture.Serve(t, fixture.Files{"/": "Home"})
	const request = `{"seeds": [%q], "mode": "classic", "delay": "0s", "schedule": %s}`
	for schedule, fault := range map[string]string{
		`{"days": ["mon"]}`: "times of day", `{"times": ["25:00"]}`: "no time of day", `{"times": ["6:00"], "days": ["t"]}`: "no day",
		`{"times": ["6:00"], "zone": "Mars"}`: "no time zone",
	} {
		c.want(http.StatusBadRequest, fault, "POST /api/v1/crawls", c.curator, fmt.Sprintf(request, site.URL("/"), schedule))
	}
	const schedule = `{"days": ["Mon", "saturday"], "times": ["6:30"], "zone": "Europe/Oslo"}`
	j := c.finish("POST /crawls", fmt.Sprintf(request, site.URL("/"), schedule))
	for harvest, due := range []string{"2031-03-29T05:30:00Z", "2031-03-31T04:30:00Z"} {
		if j.NextRun.Format(time.RFC3339) != due || site.Hits("/") != harvest+1 {
			t.Fatalf("after %d harvests the next is at %v, want %s", site.Hits("/"), j.NextRun, due)
		}
		c.restart()
		now.Store(new(j.NextRun))
		j = c.await(j.ID, "the next harvest", func(j jobs.Job) bool { return j.Harvest.Number == harvest+2 && idle(j) })
	}
	c.want(http.StatusOK, "every Monday, Saturday at 06:30 (Europe/Oslo)", "GET /jobs/"+j.ID, c.curator, "")
	if j = c.finish("POST /jobs/"+j.ID+"/stop", ""); j.Repeats() || !j.NextRun.IsZero() {
		t.Errorf("after the stop: %+v", j)
	}
	c.want(http.StatusOK, "ended the repeats", "GET /jobs/"+j.ID, c.curator, "")
}
