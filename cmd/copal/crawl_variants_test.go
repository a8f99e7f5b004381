package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/report"
)

const wikiArticles = 30

// serveWiki has three views of each article, each marked in another way, and a sitemap that names one of them.
func serveWiki(t *testing.T) *fixture.Site {
	article := func(r *http.Request) string { return fixture.Prose(r.URL.Query().Get("id")) }
	var index strings.Builder
	for n := range wikiArticles {
		fmt.Fprintf(&index, `<a href="/page.php?id=%d">Article</a>`, 100+n)
	}
	site := fixture.Serve(t, fixture.Files{
		"/": index.String() + `<a href=/closed rel=nofollow>Closed</a>`, "/closed": fixture.Prose("closed"),
		"/page.php": html(func(r *http.Request) string {
			return article(r) + fmt.Sprintf(`<a href="/edit.php?%[1]s&do=edit">Edit</a> <a href="/old.php?%[1]s&rev=77">Old</a>
				<a href="/reply.php?%[1]s&to=77" rel="nofollow">Reply</a>`, r.URL.RawQuery)
		}),
		"/edit.php":  fixture.With(html(article), "X-Robots-Tag", "noindex"),
		"/reply.php": html(article),
		"/old.php": html(func(r *http.Request) string {
			return fmt.Sprintf(`<link rel=canonical href="/page.php?id=%s">`, r.URL.Query().Get("id")) + article(r)
		}),
	})
	site.Add(fixture.Files{"/sitemap.xml": "<urlset><url><loc>" + site.URL("/edit.php?id=129&amp;do=edit") + "</loc></url></urlset>"})
	return site
}

func TestVariantsAreCutReportedAndTakenOnRequest(t *testing.T) {
	u, site := newUser(t), serveWiki(t)
	views := []string{"/edit.php", "/old.php", "/reply.php"}
	u.run(exitOK, quickCrawl(site.URL("/"), "--per-host", "2")...).
		says("Cut as variants", "--variants all takes them", site.Address()+"/edit.php?do=edit (")
	wantHits(t, site, wikiArticles, "/page.php")
	wantHits(t, site, 1, "/closed")
	var figures struct{ Variants []report.Row }
	if err := json.Unmarshal([]byte(u.read("out/report.json")), &figures); err != nil {
		t.Fatal(err)
	}
	cut := 0
	for _, row := range figures.Variants {
		cut += row.URLs
	}
	taken := len(site.Requests(views...))
	if len(figures.Variants) != len(views) || taken > wikiArticles || taken+cut != len(views)*wikiArticles {
		t.Fatalf("took %d views, and reports %+v", taken, figures.Variants)
	}
	wantText(t, u.read("out/report.html"), "Variants that were cut", "--variants all", "/reply.php?id=")
	wantText(t, u.read("out/crawl.jsonl"), "/edit.php?id=129")

	u.write("job.yaml", "variants: all")
	u.run(exitOK, quickCrawl(site.URL("/"), "--config", "job.yaml")...)
	wantHits(t, site, wikiArticles, views...)
}

func TestHintsAreObeyedOnRequest(t *testing.T) {
	u, site := newUser(t), serveWiki(t)
	u.run(exitUsage, quickCrawl(site.URL("/"), "--hints", "obey", "--variants", "all")...).says("give only one")
	u.run(exitOK, quickCrawl(site.URL("/"), "--hints", "obey")...).says("as the site asks")
	wantHits(t, site, wikiArticles, "/page.php")
	wantHits(t, site, 0, "/closed", "/reply.php")
}
