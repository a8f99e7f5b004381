package capture

import (
	"slices"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func TestLinksInFilesAreLeftToTheCrawl(t *testing.T) {
	t.Parallel()
	pdf := func(link string) string { return "%PDF-1.4\n1 0 obj<</A<</S/URI/URI(" + link + ")>>>>endobj" }
	site := fixture.Serve(t, fixture.Files{
		"/": `<a href=/a.pdf>A</a><embed src=/b.pdf>`, "/again": `<a href=/a.pdf>A</a>`,
		"/a.pdf": pdf("/annex.pdf"), "/b.pdf": pdf("/b"),
	})
	b := newTestCapturer(t, Options{Mode: Classic})
	for path, want := range map[string][]string{"/": {"/annex.pdf", "/b"}, "/again": {"/annex.pdf"}, "/b.pdf": {"/b"}} {
		links := b.capture(t, site.URL(path), archive.Complete).Links
		slices.Sort(links)
		if !slices.Equal(links, site.URLs(want...)) {
			t.Errorf("%s has the links %q", path, links)
		}
	}
	wantHits(t, site, 0, "/annex.pdf", "/b")
}

func TestEnclosuresAreAFeedsLinkedFiles(t *testing.T) {
	t.Parallel()
	host := fixture.Serve(t, fixture.Files{"/episode.mp3": "sound"})
	episode := host.URL("/episode.mp3")
	site := fixture.Serve(t, fixture.Files{"/feed.xml": `<rss><channel><item><enclosure url="` + episode + `"/></item></channel></rss>`})
	b := newTestCapturer(t, Options{Mode: Classic})

	index := b.request(t, Request{URL: site.URL("/feed.xml"), Index: true}, archive.Complete)
	wantHits(t, host, 0, "/episode.mp3")
	page := b.capture(t, site.URL("/feed.xml"), archive.Complete)
	b.WantWhole(t, episode)
	if !slices.Equal(index.Links, []string{episode}) || len(page.Links) > 0 {
		t.Errorf("links as an index: %q; as a page: %q", index.Links, page.Links)
	}
}
