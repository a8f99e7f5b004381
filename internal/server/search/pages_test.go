package search

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/server/database"
)

var indexedPages = flag.Int("pages", 20_000, "pages in BenchmarkLists's index")

// BenchmarkLists has a small, old collection under a large one, which is the hard case for a list that is newest first.
func BenchmarkLists(b *testing.B) {
	db, err := database.Open(b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	index := NewIndex(db, b.TempDir(), nil, func(string) {})
	const batch = 2000
	collection := "old"
	for n := 0; n < *indexedPages; n += batch {
		var pages []*archive.Page
		for i := n; i < n+batch; i++ {
			page := &archive.Page{ID: fmt.Sprint(i), URL: fmt.Sprintf("https://host%d.example/%d", i%100, i), Time: time.Now()}
			page.Outcome = archive.Complete
			if i < 10 {
				page.Outcome = archive.Failed
			}
			pages = append(pages, page)
		}
		err := index.addPages(b.Context(), collection, pages, func(p *archive.Page) ([]byte, error) { return []byte("common word" + p.ID), nil })
		if err != nil {
			b.Fatal(err)
		}
		collection = "large"
	}
	for name, query := range map[string]Query{
		"all": {}, "old": {Collection: "old"}, "deep": {Paging: database.Paging{After: "500"}},
		"incomplete": {Incomplete: true}, "incomplete in old": {Incomplete: true, Collection: "old"},
		"common word": {Text: "common"}, "rare word": {Text: "word7"}, "word in old": {Text: "common", Collection: "old"},
		"start of URL": {Text: "host7.example/"}, "versions": {URL: "https://host7.example/7"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if found, err := index.Search(b.Context(), query); err != nil || len(found.Items) == 0 {
					b.Fatal(found, err)
				}
			}
		})
	}
}
