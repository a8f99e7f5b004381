package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func feedOf(link string) http.HandlerFunc {
	return fixture.With(`<rss><channel><item><link>`+link+`</link></item></channel></rss>`, "Content-Type", "application/rss+xml")
}

// blogWithAlternates has five pages: two posts, a translation, one that only a feed lists, and one that is called an alternate.
func blogWithAlternates(t *testing.T) *fixture.Site {
	data := fixture.With(`{}`, "Content-Type", "application/json", "Link", `</endless>; rel=alternate; type=application/json`)
	post := func(name, more string) http.HandlerFunc {
		return fixture.With(fmt.Sprintf(`<!doctype html><link rel=alternate type=application/json+oembed href=/embed/%s>
			<link rel=alternate type=application/json href=/closed>%s%s`, name, more, fixture.Prose(name)),
			"Link", `</api>; rel="https://api.test/"`)
	}
	return fixture.Serve(t, fixture.Files{
		"/": post("home", `<link rel=alternate hreflang=fr href=/fr><link rel=alternate type=text/x-source href=/edit>
			<link rel=search type=application/opensearchdescription+xml href=/dead><a href=/post>Post</a><a href=/news>News</a>`),
		"/post": post("post", ""), "/fr": post("fr", ""), "/orphan": post("orphan", ""), "/edit": post("edit", ""),
		"/news": feedOf("/orphan"), "/api": data,
		"/embed/home": data, "/embed/post": data, "/embed/fr": data, "/embed/orphan": data, "/embed/edit": data,
		"/closed": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusForbidden) },
	})
}

func wantCompletePages(t *testing.T, dir string, urls ...string) {
	t.Helper()
	var got []string
	for _, page := range fixture.Open(t, dir).Pages() {
		got = append(got, page.URL)
		if page.Outcome != archive.Complete {
			t.Errorf("%s is %s: %s", page.URL, page.Outcome, page.Reason)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(urls))) {
		t.Errorf("the pages are %q, want %q", got, urls)
	}
}

func TestAlternatesAreArchivedAndAreNoPages(t *testing.T) {
	u := newUser(t)
	for _, limit := range []string{"--limit", "--host-limit"} {
		site, dir := blogWithAlternates(t), filepath.Join(t.TempDir(), "out")
		u.run(exitOK, quickCrawl(site.URL("/"), "-o", dir, limit, "5")...)
		wantCompletePages(t, dir, site.URLs("/", "/post", "/fr", "/orphan", "/edit")...)
		alternates := []string{"/news", "/api", "/embed/home", "/embed/post", "/embed/fr", "/embed/orphan", "/embed/edit"}
		fixture.Open(t, dir).WantWhole(t, site.URLs(alternates...)...)
		wantHits(t, site, 1, append(alternates, "/closed", "/dead")...)
		wantHits(t, site, 0, "/endless")
	}
}

func TestAPageThatIsCalledAnAlternateWaitsBehindTheLimit(t *testing.T) {
	u, site, dir := newUser(t), blogWithAlternates(t), filepath.Join(t.TempDir(), "out")
	u.run(exitOK, quickCrawl(site.URL("/"), "-o", dir, "--limit", "1")...)
	wantCompletePages(t, dir, site.URL("/"))
	wantHits(t, site, 1, "/embed/home")
	wantHits(t, site, 0, "/embed/edit", "/post")
	u.run(exitOK, quickCrawl(site.URL("/"), "-o", dir, "--limit", "100")...)
	wantCompletePages(t, dir, site.URLs("/", "/post", "/fr", "/orphan", "/edit")...)
}

func TestAFeedOrDataAsASeedIsAPage(t *testing.T) {
	u, site, dir := newUser(t), blogWithAlternates(t), filepath.Join(t.TempDir(), "out")
	u.run(exitOK, quickCrawl(site.URL("/news"), site.URL("/api"), "-o", dir)...)
	wantCompletePages(t, dir, site.URLs("/news", "/api", "/orphan")...)
}

func TestFeedsThatLeadToEverMoreFeedsMeetTheLimit(t *testing.T) {
	files := fixture.Files{"/": `<link rel=alternate type=application/rss+xml href=/f>`}
	for n := 1; n < 30; n++ {
		files["/"+strings.Repeat("f", n)] = feedOf("/" + strings.Repeat("f", n+1))
	}
	site := fixture.Serve(t, files)
	newUser(t).run(exitOK, quickCrawl(site.URL("/"), "--limit", "3")...)
	wantHits(t, site, 0, "/ffffff")
}
