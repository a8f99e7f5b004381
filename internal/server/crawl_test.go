package server

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/jobs"
)

// newsSite has 30 articles, each with a PDF and a link for sharing it, an endless calendar, and a page that robots.txt forbids.
func newsSite(t *testing.T) *fixture.Site {
	files := fixture.Files{
		"/robots.txt": "User-agent: *\nDisallow: /en/private",
		"/en/private": "<html>Staff only",
		"/en/calendar/": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `<html>No events. <a href=?day=%s1>Next</a>`, r.FormValue("day"))
		},
	}
	index := `<html><a href=calendar/>Calendar</a><a href=private>Staff</a>`
	for i := range 30 {
		index += fmt.Sprintf(`<a href=news/%d>News</a>`, i)
		files[fmt.Sprint("/en/news/", i)] = "<html>" + fixture.Prose(i)
	}
	files["/en/"] = index
	return fixture.Serve(t, files)
}

func (c *client) crawlNews(site *fixture.Site, more string) jobs.Job {
	c.t.Helper()
	const request = `{"name": "The news", "seeds": [%q], "mode": "classic", "delay": "0s", %s}`
	return c.finish("POST /crawls", fmt.Sprintf(request, site.URL("/en/"), more))
}

func (c *client) matches(j jobs.Job, query string) jobs.Matches {
	c.t.Helper()
	return decode[jobs.Matches](c.api("GET /jobs/"+j.ID+"/matches?"+query, ""))
}

func TestATestKeepsNothingAndLeadsToTheRealCrawl(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := newsSite(t)
	j := c.crawlNews(site, `"test": true, "every": "1h"`)
	_, err := os.Stat(filepath.Join(c.config.Dir, collectionsDir, j.ID))
	collections := decode[database.List[any]](c.api("GET /collections", "")).Items
	if err == nil || len(c.pages("").Items)+len(collections) > 0 || !j.NextRun.IsZero() {
		t.Errorf("the test %+v has left %v", j, collections)
	}
	patterns := j.Forecast.Hosts[0].Patterns
	isCalendar := func(p *report.PatternForecast) bool { return p.Cut > 0 }
	if patterns[0].Pattern != site.Address()+"/en/news/*" || patterns[0].Tried != 30 || !slices.ContainsFunc(patterns, isCalendar) {
		t.Fatalf("the first of %d patterns is %+v", len(patterns), patterns[0])
	}
	c.want(http.StatusOK, "Forbidden by robots.txt", "GET /jobs/"+j.ID, c.curator, "")
	if above := patterns[len(patterns)-1]; above.Others != j.Forecast.Total.All()-above.All() || patterns[0].Others > 0 {
		t.Errorf("%+v does not say that it covers all the others", above)
	}

	c.finish("PATCH /jobs/"+j.ID, fmt.Sprintf(`{"exclude": [%q]}`, patterns[slices.IndexFunc(patterns, isCalendar)].Regexp))
	days := site.Hits("/en/calendar/")
	j = c.finish("POST /jobs/"+j.ID+"/start", "")
	if j.Kind != jobs.KindCrawl || j.Holdings.Pages != 32 || site.Hits("/en/calendar/") != days+1 || j.NextRun.IsZero() {
		t.Errorf("the real crawl is %+v", j)
	}
	c.want(http.StatusConflict, "Only a test", "POST /api/v1/jobs/"+j.ID+"/start", c.curator, "")
}

func TestCuttingACalendarDropsNoArticle(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	j := c.crawlNews(newsSite(t), `"robots": "ignore"`)
	trap := decode[database.List[jobs.Trap]](c.api("GET /jobs/"+j.ID+"/traps", "")).Items[0]
	query := "regexp=true&pattern=" + url.QueryEscape(trap.Regexp)
	if m := c.matches(j, query); m.Captured.Count != j.Holdings.Pages-33 || m.LeftOut.Count != 1 {
		t.Errorf("of %d pages, %s matches %+v", j.Holdings.Pages, trap.Pattern, m)
	}
	c.want(http.StatusOK, "the crawl will not end", "GET /jobs/"+j.ID, c.curator, "")
	c.want(http.StatusOK, "Captured already", "GET /jobs/"+j.ID+"/exclude?"+query, c.curator, "")
}

func TestALimitIsToldAndCanBeRaised(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := newsSite(t)
	j := c.crawlNews(site, `"limit": 1`)
	job := "/jobs/" + j.ID
	c.want(http.StatusOK, "A limit ended the crawl, with 32 pages still queued", "GET "+job, c.curator, "")
	c.want(http.StatusOK, "<h1><bdi>The news", "GET /api/v1"+job+"/report/report.html", c.curator, "")

	c.want(http.StatusBadRequest, `write (?i)\\.pdf`, "PATCH /api/v1"+job, c.curator, `{"exclude": ["*.pdf"]}`)
	c.want(http.StatusOK, "every address", "GET "+job+"/exclude?pattern=*", c.curator, "")
	if m := c.matches(j, "pattern=NEWS/1*"); m.Queued.Count != 11 {
		t.Errorf("the pattern matches %+v", m)
	}
	if j = c.finish("PATCH "+job, `{"exclude_plain": ["NEWS/1*", "?day="]}`); j.Progress.Queued != 21 {
		t.Errorf("with 11 of 32 excluded, %d are queued", j.Progress.Queued)
	}
	if j = c.finish("PATCH "+job, `{"limit": 2}`); j.Progress.Done != 2 || j.Progress.Queued != 20 || !j.Limited {
		t.Errorf("at a limit of 2: %+v", j)
	}
	if j = c.finish("PATCH "+job, `{"limit": 0, "robots": "ignore"}`); j.Holdings.Pages != 22 || j.Limited || site.Hits("/en/") != 1 {
		t.Errorf("with no limit: %+v", j)
	}
	c.want(http.StatusOK, "/en/private", "GET /api/v1"+job+"/report/report.html", c.curator, "")
	c.want(http.StatusNotFound, "", "GET /api/v1"+job+"/report/copal.db", c.curator, "")
}

func TestAnAddedSeedCanBeTakenBack(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{
		"/a/": `<a href=1>1</a><a href=/b/>B</a>`, "/a/1": "One", "/b/": `<a href=1>1</a><a href=2>2</a>`, "/b/1": "Two", "/b/2": "Three",
	})
	job, seed := "/jobs/"+c.crawl(site.URL("/a/"), "classic").ID, fmt.Sprintf("[%q]", site.URL("/b/"))
	for _, step := range []struct {
		request, body     string
		done, queued, hit int
	}{
		{"PATCH " + job, `{"limit": 3, "seeds": ` + seed + `}`, 3, 2, 1},
		{"PATCH " + job, `{"limit": 0, "remove": ` + seed + `}`, 2, 0, 1},
		{"POST " + job + "/resume", "", 2, 0, 1},
		{"PATCH " + job, `{"seeds": ` + seed + `}`, 5, 0, 2},
	} {
		if got := c.finish(step.request, step.body).Progress; got.Done != step.done || got.Queued != step.queued || site.Hits("/b/") != step.hit {
			t.Errorf("after %+v: %+v, and the seed has had %d requests", step, got, site.Hits("/b/"))
		}
	}
}
