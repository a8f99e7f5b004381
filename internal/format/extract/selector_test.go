package extract

import (
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestSelectorsAreMatchedPartByPart(t *testing.T) {
	u, _ := weburl.Parse("http://site.test/")
	const markup = `<div id=1st class="card md:wide" data-kind="photo set"><a href="/a.JPG" rel=lightbox>A</a></div>`
	document, err := From(strings.NewReader(markup), Source{URL: u, ContentType: "text/html", Shape: true})
	if err != nil {
		t.Fatal(err)
	}
	for list, want := range map[string]string{
		`DIV.card > a:not(.plain):hover`:               "div .card a",
		`#\31 st, .md\:wide, #other`:                   "#1st .md:wide",
		`[rel="lightbox"], [rel=next], [ data-kind ]`:  "[rel=lightbox] [data-kind]",
		`[href$='.JPG' i], [href^=http], [class*=wid]`: "[href$=.JPG] [class*=wid]",
		`[data-kind~=set], [unended="`:                 "[data-kind~=set]",
	} {
		var got []string
		for _, selector := range Selectors(list) {
			if selector.Matches(document.Shape) {
				got = append(got, selector.String())
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %q match, want %s", list, got, want)
		}
	}
}
