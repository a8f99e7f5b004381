package automode

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A page is markup, and what the browser would add to it.
type page struct {
	markup    string
	additions []string
}

func shapeOf(t *testing.T, markup string) *extract.Shape {
	t.Helper()
	u, _ := weburl.Parse("http://site.test/")
	document, err := extract.From(strings.NewReader(markup), extract.Source{URL: u, ContentType: "text/html", Shape: true})
	if err != nil {
		t.Fatal(err)
	}
	return document.Shape
}

// route returns "B" or "c" for each page, and "!" where the group was disproved. The site's script looks for galleries.
func route(t *testing.T, count int, pageAt func(n int) page) string {
	t.Helper()
	router, ways := New(), ""
	for n := range count {
		p := pageAt(n)
		choice := router.Choose(t.Context(), "group", shapeOf(t, p.markup))
		way := "c"
		if choice.Browser {
			way = "B"
		}
		if choice.Sample != nil {
			found := Findings{Additions: p.additions, Lookups: []string{"p.gallery", `a[href$=".jpg"]`}, Whole: true}
			if _, disproved := choice.Sample.Report(found); disproved {
				way = "!"
			}
		}
		ways += way
	}
	return ways
}

func own(n int) []string { return []string{fmt.Sprint("/", n)} }

func TestPagesGoToTheBrowserForWhatItAdds(t *testing.T) {
	every := func(step int, markup string) func(int) page {
		return func(n int) page {
			if n%step == 0 && n > 0 {
				return page{markup, own(n)}
			}
			return page{markup: "<p>"}
		}
	}
	for name, c := range map[string]struct {
		page func(n int) page
		want string
	}{
		"nothing is added":          {func(int) page { return page{markup: "<p>"} }, "BBcccccc"},
		"all share one":             {func(int) page { return page{"<p>", []string{"/menu.json"}} }, "BBBccccc"},
		"each has its own":          {func(n int) page { return page{"<p>", own(n)} }, "BBBBBBBB"},
		"a class that is sought":    {every(3, `<p class="wide gallery">Long enough to be no empty box</p>`), "BBcBccBc"},
		"a link that is sought":     {every(3, `<p><a href=/large.jpg>`), "BBcBccBc"},
		"an empty box":              {every(3, `<p><div id=comments></div>`), "BBcBccBc"},
		"an attribute for a script": {every(3, `<p data-chart>`), "BBcBccBc"},
		"names of its own": {func(n int) page {
			name := string(rune('a' + n))
			return page{markup: fmt.Sprintf(`<p><span id=%s></span><h2 id=on-%[1]s></h2><a class=%[1]s href=#%[1]s><i class=k%[1]s>x</i>`, name)}
		}, "BBcccccc"},
		"a setting chooses a bundle": {func(n int) page {
			modules := []string{"menu", "sorting"}[n/5]
			markup := fmt.Sprintf(`<script>config = {"title": "Page %c", "modules": ["%s"]}</script>`, 'a'+n, modules)
			return page{markup, []string{"/load?modules=" + modules}}
		}, "BBBccBBBcc"},
	} {
		if got := route(t, len(c.want), c.page); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOneOddPageDoesNotDisproveItsGroup(t *testing.T) {
	firstCheck := 2 + checkGaps[0]
	oddFrom := func(last int) string {
		return route(t, firstCheck+8, func(n int) page {
			if n >= firstCheck && n <= last {
				return page{"<p>", own(n)}
			}
			return page{markup: "<p>"}
		})[firstCheck:]
	}
	if one, all := oddFrom(firstCheck), oddFrom(1000); one != "BBBBBccc" || all != "B!BBBBBB" {
		t.Errorf("after one odd page: %s; after many: %s", one, all)
	}
}

func TestAnOddSampleIsBlamedOnAHookThatNoClassicPageHasHad(t *testing.T) {
	const chart = `<p data-chart>`
	firstCheck := 2 + checkGaps[0]
	ways := route(t, firstCheck+6, func(n int) page {
		switch {
		case n < 2:
			return page{markup: chart}
		case n == firstCheck || n == firstCheck+3:
			return page{chart, own(n)}
		}
		return page{markup: "<p>"}
	})
	if got := ways[firstCheck:]; got != "BccBcc" {
		t.Errorf("from the spot check on: %s", got)
	}
}

func TestNoPictureOfAGalleryIsLost(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		pages := make([]page, 60)
		for n := range pages {
			pages[n].markup = "<p>"
			if random.IntN(3) == 0 {
				pages[n] = page{`<p class=gallery>`, own(n - n%2)} // neighbours may show the same picture
			}
		}
		ways, captured, browsed := route(t, len(pages), func(n int) page { return pages[n] }), map[string]bool{}, 0
		for n, p := range pages {
			switch {
			case p.additions == nil && ways[n] != 'c':
				browsed++
			case p.additions != nil && ways[n] != 'c':
				captured[p.additions[0]] = true
			case p.additions != nil && !captured[p.additions[0]]:
				t.Fatalf("seed %d: page %d lost its picture: %s", seed, n, ways)
			}
		}
		if browsed > 4 {
			t.Fatalf("seed %d: %d plain pages went to the browser: %s", seed, browsed, ways)
		}
	}
}

func TestASettingThatKeepsChoosingTheSameCodeNeedsOneSample(t *testing.T) {
	withCode := func(code func(n int) string) string {
		return route(t, 24, func(n int) page {
			kind := n / 4
			modules := "kind" + string(rune('a'+kind))
			return page{`<script>config = {"modules": ["` + modules + `"]}</script>`, []string{codePrefix + "/load?" + modules + code(n)}}
		})
	}
	if got := withCode(func(int) string { return "" }); got != "BBBc"+"BBcc"+"BBcc"+"Bccc"+"Bccc"+"Bccc" {
		t.Errorf("with code for each kind of page: %s", got)
	}
	if got := withCode(func(n int) string { return fmt.Sprint("&", n) }); strings.Contains(got, "c") {
		t.Errorf("with code for each page: %s", got)
	}
}
