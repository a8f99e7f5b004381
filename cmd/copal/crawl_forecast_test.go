package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/report"
)

func TestATestCrawlKeepsToItsBudgetAndKeepsNothing(t *testing.T) {
	u := newUser(t)
	files, index := fixture.Files{"/robots.txt": "User-agent: *\nDisallow: /staff"}, `<html><a href=/staff></a><a href=/print/1></a>`
	for i := range 150 {
		index += fmt.Sprintf("<a href=/news/%d></a>", i)
		files[fmt.Sprint("/news/", i)] = "<html>" + fixture.Prose(i)
	}
	files["/"] = index
	site := fixture.Serve(t, files)
	run := u.run(exitOK, quickCrawl(site.URL("/"), "--test", "--json", "--exclude", "/print/")...)
	var got report.Forecast
	err := json.Unmarshal(run.stdout.Bytes(), &got)
	if want := (report.PageCounts{Tried: config.TestPages - 1, Missed: 1, Queued: 52, Excluded: 1}); err != nil || got.Total != want {
		t.Errorf("the totals are %+v, want %+v (%v)", got.Total, want, err)
	}
	u.run(exitOK, "crawl", site.URL("/"), "--test", "--limit", "3", "--mode", "classic", "--delay", "0").says("Forbidden by robots.txt")
	if kept := u.glob("out"); len(kept) > 0 {
		t.Errorf("the test has kept %q", kept)
	}
	u.wantNoTemporaryFiles()
}
