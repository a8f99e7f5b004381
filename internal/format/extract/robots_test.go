package extract

import (
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestRobotsFields(t *testing.T) {
	for value, want := range map[string]Robots{
		"NoIndex, nofollow":                      {true, true},
		"none":                                   {true, true},
		"copal: nofollow":                        {NoFollow: true},
		"otherbot: noindex, nofollow":            {},
		"max-image-preview: none":                {},
		"noindex, max-snippet: 20":               {NoIndex: true},
		"unavailable_after: 2030-01-01, noindex": {NoIndex: true},
	} {
		if got := (Robots{}).WithHeader([]string{value}); got != want {
			t.Errorf("%q gives %+v", value, got)
		}
	}
}

func TestHintsInMarkup(t *testing.T) {
	base, err := weburl.Parse("http://a.test/docs/page")
	if err != nil {
		t.Fatal(err)
	}
	doc, err := From(strings.NewReader(`<meta name=ROBOTS content="noindex"><meta name=otherbot content=nofollow>
		<iframe srcdoc="<meta name=robots content=none><link rel=canonical href=/frame>"></iframe>
		<link rel=canonical href=first><link rel=canonical href=second>
		<a href=/closed rel="external NoFollow">a</a> <a href=/both rel=nofollow>b</a> <a href=/both>c</a>`),
		Source{URL: base, ContentType: "text/html"})
	if err != nil || doc.Robots != (Robots{NoIndex: true}) || doc.Canonical.Target != "/docs/first" {
		t.Fatalf("%+v, %v, %v", doc.Robots, doc.Canonical, err)
	}
	for _, ref := range doc.Refs {
		if ref.NoFollow != (ref.URL.Target == "/closed") {
			t.Errorf("%+v", ref)
		}
	}
	if got := CanonicalHeader([]string{`</a.css>; rel=stylesheet, </main>; rel="canonical"`}, base); got.Target != "/main" {
		t.Errorf("the header names %v", got)
	}
}
