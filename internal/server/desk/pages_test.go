package desk

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/config"
)

var cataloguePages = flag.Int("pages", 20_000, "pages in BenchmarkLists's catalogue")

// BenchmarkLists has a small, old collection under a large one, which is the hard case for a list that is newest first.
func BenchmarkLists(b *testing.B) {
	d, err := Open(b.Context(), Config{Dir: b.TempDir(), Cluster: config.Cluster{Redis: "unused"}})
	if err != nil {
		b.Fatal(err)
	}
	defer d.Close()
	const batch = 2000
	for n := 0; n < *cataloguePages; n += batch {
		var pages []*archive.Page
		for i := n; i < n+batch; i++ {
			outcome := map[bool]archive.Outcome{true: archive.Failed, false: archive.Complete}[i < 10]
			pages = append(pages, &archive.Page{ID: fmt.Sprint(i), URL: fmt.Sprintf("https://host%d.example/%d", i%100, i), Time: time.Now(), Outcome: outcome})
		}
		err := d.addPages(b.Context(), map[bool]string{true: "old", false: "large"}[n == 0], pages, func(p *archive.Page) []byte { return []byte("common word" + p.ID) })
		if err != nil {
			b.Fatal(err)
		}
	}
	for name, s := range map[string]Search{
		"all": {}, "old": {Collection: "old"}, "deep": {Paging: Paging{After: "500"}}, "lacking": {Lacking: true}, "lacking in old": {Lacking: true, Collection: "old"},
		"common word": {Text: "common"}, "rare word": {Text: "word7"}, "word in old": {Text: "common", Collection: "old"},
		"start of URL": {Text: "host7.example/"}, "versions": {URL: "https://host7.example/7"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if found, err := d.Pages(b.Context(), s); err != nil || len(found.Items) == 0 {
					b.Fatal(found, err)
				}
			}
		})
	}
}
