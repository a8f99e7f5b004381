package extract

import "testing"

func TestCSS(t *testing.T) {
	checkRefs(t, "text/css", []refCase{
		{`@import "a"; @IMPORT url(b) supports(c:url(no)) screen; @import'c'`, "style:a style:b style:c"},
		{`a{b:URL( a ),url('b'),url( "c d" ),url(e\)f),u\rl(g),\75rl(h.png),\75 rl("i")}`,
			"image:a image:b image:c%20d image:e)f image:g image:h.png image:i"},
		{"a{b:url('\\61 \\000062c\\\nd\\'')}", "image:abcd'"},
		{`a{b:image-set("a" 1x type("image/avif"), url(b) 2x, "c" 3x) "no"}`, "image:a image:b image:c"},
		{`a{b:-webkit-image-set('a' 1x);content:"no.png"}`, "image:a"},
		{`@media print{@font-face{src:local("no"),url(a?#iefix) format("woff")}p{b:url(b)}}`, "font:a? image:b"},
		{`@namespace url(http://no.test/);@supports (b:url(no)){a{--x:url(a)}}`, "image:a"},
		{`a{fill:url(#no);behavior:url(#default#VML);behavior:url(no.htc);b:url()}`, ""},
		{`/* url(no) */a{b:url(data:image/png;base64,AA);c:url(n o);d:url(a)}`, "image:a"},
		{`a{b:url(a`, "image:a"},
		{`a{b:url(no);b:linear-gradient(red,red),url("data:image/svg+xml,")}c{b:url(no) 0 0;b:url(data:,) 0 0;d:url(a)}`, "image:a"},
		{`a{b:url(a);c:url(data:,)}a{b:url(b)}a{b:url(data:,)}a{b:url(c);b:url(d)}`, "image:a image:b image:c image:d"},
		{`a{b:url(a)!important;b:url(data:,)}a{b:url(b);*b:url(data:,)}a{b:url(c);b:-o-x(),url(data:,)}`, "image:a image:b image:c"},
		{`a{b:url(a);b:url(data:,),url(b)}`, "image:a image:b"},
	})
}
