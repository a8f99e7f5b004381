package extract

import "testing"

func TestSVG(t *testing.T) {
	checkRefs(t, "image/svg+xml", []refCase{
		{`<?xml version="1.0"?><?xml-stylesheet type="text/css" href="a?b&amp;c"?><svg/>`, "style:a?b&c"},
		{`<svg><style><![CDATA[g>a{fill:url(a)}]]></style><style>@import "b?c&amp;d";</style></svg>`, "image:a style:b?c&d"},
		{`<svg><feImage href="a"/><path fill="url(b#g)" mask="url(#no)"/><a xlink:href="c"/></svg>`, "image:a image:b link:c"},
		{`<svg><script href="a"/><foreignObject><img src="b"/></foreignObject><use href="c#i"/></svg>`, "script:a image:b image:c"},
	})
}
