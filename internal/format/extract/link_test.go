package extract

import "testing"

func TestLinkElements(t *testing.T) {
	checkRefs(t, "text/html", []refCase{
		{`<link rel="Alternate StyleSheet" href=a><link rel="shortcut icon" href=b><link rel=manifest href=c>`, "style:a icon:b manifest:c"},
		{`<link rel=preload as=font href=a><link rel=modulepreload href=b><link rel=preload href=no>`, "font:a script:b"},
		{`<link rel=preload as=image imagesrcset="a 1x, b 2x"><link rel=apple-touch-icon href=c>`, "image:a image:b icon:c"},
		{`<link rel=next href=a><link rel=canonical href=b><link rel=alternate href=c>`, "link:a link:b link:c"},
		{`<link rel=alternate type="Application/JSON+oembed" href=a><link rel="https://api.test/" href=b><a href=b>`, "link&:a link&:b"},
		{`<link rel=EditURI type=application/rsd+xml href=a><link rel=search href=no><link rel=help type=text/html href=no>`, "link&:a"},
		{`<link rel=alternate hreflang=fr href=a><link rel=alternate type="text/html; charset=utf-8" href=b>`, "link:a link:b"},
		{`<link rel="alternate stylesheet" type=text/css href=a><link rel=icon type=image/png href=b>`, "style:a icon:b"},
		{`<link rel=dns-prefetch href=//no.test><link rel=preconnect href=//no.test><link rel=pingback href=no>`, ""},
	})
}

func TestLinkHeader(t *testing.T) {
	got := spell(LinkHeader([]string{
		`<a,1>; title="x, <no>; \"y"; REL="preload"; as=style, <no>; rel=next, <b>;rel=icon;rel=manifest`,
		`<//no.test>; rel=preconnect, <c>; rel = stylesheet, <d>; rel=alternate; type="application/json", <unclosed`,
	}, testURL))
	if want := "style:a,1 icon:b style:c link&:d"; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}
