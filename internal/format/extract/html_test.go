package extract

import (
	"slices"
	"strings"
	"testing"
)

func TestHTML(t *testing.T) {
	checkRefs(t, "text/html", []refCase{
		{`<A HREF=" a?x=1&amp;y=2&copy=3 "><area href=b><a href=c download><a href="#top"><a href="">`, "link:a?x=1&y=2&copy=3 link:b link!:c"},
		{`<a href=a#1><a href=a#2><img data-src=a.png><img src=a.png><a href=a.png>`, "link:a image:a.png link:a.png"},
		{`<base target=x><base href=v2/><base href=v3/><img src=a>`, "image:v2/a"},
		{`<template><base href=v2/><img src=a><img src="{{b}}"></template><base href="http://["><img src=c>`, "image:a image:c"},
		{`<picture><source srcset="a 2x"><img src=b srcset="c 1w"></picture>`, "image:a image:b image:c"},
		{`<video src=a poster=b><source src=c><track src=d></video><audio src=e>`, "media:a image:b media:c track:d media:e"},
		{`<body background=a><td background=b><div background=no><input type=IMAGE src=c><input src=no>`, "image:a image:b image:c"},
		{`<frameset><frame src=a><noframes><a href=b></a></noframes></frameset>`, "frame:a link:b"},
		{`<iframe srcdoc="<base href=v/><img src=&quot;a&quot;>"><img src=no></iframe><img src=b>`, "image:v/a image:b"},
		{`<noscript><img src=a><meta http-equiv=refresh content="0;url=b"></noscript>`, "image:a refresh?:b"},
		{`<meta http-equiv=Refresh content="600; URL=?r=1">`, "refresh:page?r=1"},
		{`<style>p{background:url(a)}</style><p style="background:url(&quot;b&quot;)">url(no)`, "image:a image:b"},
		{`<object data=a></object><embed src=b><script src=c></script>`, "object:a object:b script:c"},
		{`<script>x="<img src=no.png>"</script><script type=importmap>{"imports":{"a":"/no.js"}}</script>`, ""},
		{`<!-- <img src=no> --><textarea><img src=no></textarea><form action=no><img src="data:,x">`, ""},
		{`<svg><style/><image xlink:href="a"/><use href="b#i"/><use href="#j"/></svg><image src=c>`, "image:a image:b image:c"},
		{`<svg><div><script>"<img src=no>"</script>`, ""},
	})
}

func TestXHTMLClosesItsOwnTags(t *testing.T) {
	checkRefs(t, "application/xhtml+xml", []refCase{{`<script src="a"/><title/><img src="é"/>`, "script:a image:%C3%A9"}})
}

func TestScripted(t *testing.T) {
	for body, want := range map[string]bool{
		`<script></script>`:                   true,
		`<script type=" Module "></script>`:   true,
		`<body onLoad="go()">`:                true,
		`<a href=" JavaScript:go()">`:         true,
		`<iframe srcdoc="<script></script>">`: true,
		`<script type="application/ld+json">`: false,
		`<script type="text/template">`:       false,
		`<p on="a" once>javascript: a primer`: false,
	} {
		if fromHTML(t, body).Scripted != want {
			t.Errorf("%s: Scripted is not %v", body, want)
		}
	}
}

func TestUnfetchable(t *testing.T) {
	doc := fromHTML(t, `<a href=sftp://f.test/a><a href=sftp://f.test/a><embed src="RTSP://m.test/b">
		<a href=mailto:a@b.test><a href=tel:1><img src=blob:x><iframe src=about:blank></iframe><a href=whatsapp://send>`)
	if want := []string{"sftp://f.test/a", "rtsp://m.test/b"}; !slices.Equal(doc.Unfetchable, want) || doc.Refs != nil {
		t.Errorf("got %q and %s", doc.Unfetchable, spell(doc.Refs))
	}
}

func BenchmarkHTML(b *testing.B) {
	page := strings.Repeat(`<div class="card wide"><a href="/news/story.html" data-id="7"><img src="a.jpg" alt="A"></a>`+
		`<p>Some words to read.</p></div>`, 800)
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		fromHTML(b, page)
	}
}
