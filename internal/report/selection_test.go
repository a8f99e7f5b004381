package report

import (
	"flag"
	"html/template"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/archive"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line is parsed later
	os.Exit(m.Run())
}

func TestCardsGoToTheWorstPagesInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pages := newSelection()
		counts := make([]int, len(pages.Sections))
		for _, rank := range rapid.SliceOfN(rapid.IntRange(0, len(counts)-1), 0, 10).Draw(t, "ranks") {
			for range rapid.SampledFrom([]int{1, 170, maxCards}).Draw(t, "run") {
				pages.add(&archive.Page{Outcome: pages.Sections[rank].Outcome})
				counts[rank]++
			}
		}
		room := maxCards
		for rank, sec := range pages.Sections {
			if sec.Count != counts[rank] || len(sec.Cards) != min(room, sec.Count) {
				t.Fatalf("%s: %d cards for %d of %d pages, with room for %d", sec.Outcome, len(sec.Cards), sec.Count, counts[rank], room)
			}
			room -= len(sec.Cards)
		}
	})
}

func TestReportSaysWhatItLeavesOut(t *testing.T) {
	pages := newSelection()
	for range maxCards + 1234 {
		pages.add(&archive.Page{Outcome: archive.Complete})
	}
	pages.add(&archive.Page{
		Outcome: archive.Partial, Title: strings.Repeat("é", 1<<20),
		Problems: slices.Repeat([]archive.Problem{{Gap: true}}, maxListItems+7),
	})
	var out strings.Builder
	noThumbnail := func(*card) (template.URL, error) { return "", nil }
	if err := render(&out, contents{Name: "big", selection: pages, Statistics: newStatistics("")}, noThumbnail); err != nil {
		t.Fatal(err)
	}
	wantInOrder(t, out.String(), "shows 500 of 1,735 captures", "é…", "27 gaps", "7 more not shown", "1,235 complete captures not shown")
	if out.Len() > 1<<20 {
		t.Errorf("the report has %d bytes", out.Len())
	}
}
