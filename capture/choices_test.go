package capture

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

func TestAListThatSendsItsFormNeedsTheBrowserOnlyForSamples(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/shop": func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, doctype+`<title>Shop</title><a href=/>Home</a>%s<form><input type=hidden name=shelf value="%s">
			<select name=order><option>name<option value=price>Cheapest<option>größe</select></form>
			<form action=/find><input name=q><select name=in><option>titles<option>texts</select></form>
			<script>document.forms[0].order.onchange = () => document.forms[0].submit()</script>`, fixture.Prose(r.URL), r.FormValue("shelf"))
	}})
	b := newTestCapturer(t, Options{Mode: Auto})
	var last *Result
	for n := range 5 {
		var err error
		last, err = b.capturer.Capture(t.Context(), Request{URL: site.URL(fmt.Sprint("/shop?shelf=", n)), Referer: site.URL("/")})
		if err != nil || !slices.Contains(last.Links, site.URL(fmt.Sprintf("/shop?shelf=%d&order=price", n))) {
			t.Fatalf("shelf %d: %v, %+v", n, err, last)
		}
	}
	if last.Page.Route != string(Classic) || len(last.Links) != 4 {
		t.Errorf("the last page went %s, since %s; its links are %q", last.Page.Route, last.Page.RouteReason, last.Links)
	}
}

func TestALinkThatOnlyLooksLikeAFileIsLeftToTheCrawl(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/commit": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, doctype+`<a href="/tree/notes.txt?%s">Notes</a> <a href="/raw/notes.txt?%[1]s">Raw</a>`, r.URL.RawQuery)
		},
		"/tree/notes.txt": func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, doctype+"<p>Notes "+r.URL.RawQuery) },
		"/raw/notes.txt":  echoQuery,
	})
	b := newTestCapturer(t, Options{Mode: Classic})
	for n := range 6 {
		result, err := b.capturer.Capture(t.Context(), Request{URL: site.URL(fmt.Sprint("/commit?", n))})
		links := []string{site.URL(fmt.Sprint("/tree/notes.txt?", n))}
		if err != nil || !slices.Equal(result.Links, links) || result.OwnContent >= 2*fileNovelty {
			t.Fatalf("commit %d: %v, %+v", n, err, result)
		}
	}
	if pages, files := site.Hits("/tree/notes.txt"), site.Hits("/raw/notes.txt"); pages != 3 || files != 6 {
		t.Errorf("%d requests for the page, and %d for the file", pages, files)
	}
}
