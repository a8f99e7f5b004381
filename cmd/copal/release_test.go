package main

import (
	"flag"
	"os"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

var writeRelease = flag.String("write-release", "", "a new directory, for a collection of this release to keep as test data")

// releasedCrawl reaches its site through a proxy, so that the URLs are the same on every run.
func releasedCrawl(t *testing.T) (site *fixture.Site, args []string) {
	site = fixture.Serve(t, listingSite(4, nil))
	return site, quickCrawl("http://127.0.0.1:8/", "--proxy", site.URL(""), "--per-host", "1", "--allow-private")
}

// Each collection in testdata was stopped after three pages of its second crawl.
func TestReleasedCollectionsOpenResumeAndExport(t *testing.T) {
	t.Parallel()
	if *writeRelease != "" {
		t.Run("writing", func(t *testing.T) {
			u := newUser(t)
			_, args := releasedCrawl(t)
			u.run(exitOK, append(args, "-o", *writeRelease)...)
			u.run(exitOK, append(args, "-o", *writeRelease, "--recrawl", "--limit", "3")...)
		})
		return
	}
	for _, release := range []string{"v1"} {
		t.Run(release, func(t *testing.T) {
			u := newUser(t)
			// Always a copy: SQLite leaves files beside a database, even one that it only reads.
			if err := os.CopyFS(u.path("out"), os.DirFS("testdata/"+release)); err != nil {
				t.Fatal(err)
			}
			u.run(exitOK, "check", "out").says(" 0 faults")
			site, args := releasedCrawl(t)
			u.run(exitOK, append(args, "--wacz")...).says("5 pages: 5 complete")
			wantHits(t, site, 0, "/", "/0", "/1")
			wantHits(t, site, 1, "/2", "/3")
			u.run(exitOK, "check", "out", "out/out.wacz")
			u.run(exitOK, "qa", "out/out.wacz", "--mode", "classic").says("5 pages replayed: 0 gaps")
			body, _ := fixture.Open(t, u.path("out")).Body("http://127.0.0.1:8/0")
			wantText(t, string(body), fixture.Prose(0, 0))
		})
	}
}
