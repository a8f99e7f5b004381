package qa

import (
	"slices"
	"testing"

	"github.com/copal-archive/copal/archive"
)

func TestASampleIsOfWebPages(t *testing.T) {
	r := &run{}
	r.Sample, r.Pages = 4, []*archive.Page{
		{ID: "seed", MIME: "application/rss+xml", Seed: true}, {ID: "feed", MIME: "application/atom+xml"},
		{ID: "html", MIME: "text/html"}, {ID: "api", MIME: "application/json"},
		{ID: "xhtml", MIME: "application/xhtml+xml"}, {ID: "dead", MIME: "text/html", Outcome: archive.Skipped},
		{ID: "drawing", MIME: "image/svg+xml"}, {ID: "embed", MIME: "text/xml+oembed"},
	}
	pages, err := r.selectPages()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for page, err := range pages {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, page.ID)
	}
	if want := []string{"seed", "html", "xhtml", "drawing"}; !slices.Equal(got, want) || r.summary.Of != len(want) {
		t.Errorf("the sample of %d is %q, want %q", r.summary.Of, got, want)
	}
}
