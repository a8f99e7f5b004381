package extract

import (
	"strings"
	"testing"
)

func TestTokenizerHandlesRegularExpressionsAndSyntaxErrors(t *testing.T) {
	checkRefs(t, "text/html", []refCase{
		{`<p onclick="s = s.replace(/'/g, ''); location = 'a'">`, "link:a"},
		{`<p onclick="n = w / 2; location = 'a'; m = h / 2">`, "link:a"},
		{"<p onclick=\"@ 1x; location = 'no\nlocation = 'a'\">", "link:a"},
	})
	if tokens := tokenizeJS(strings.Repeat("@", maxScriptBytes)); len(tokens) != maxSyntaxErrors {
		t.Errorf("a script of errors gave %d tokens", len(tokens))
	}
}

func TestClicksThatOpenPages(t *testing.T) {
	checkRefs(t, "text/html", []refCase{
		{`<a href="javascript:void(window.open('a',%20'w'))">`, "link:a"},
		{`<a href=# onclick="MM_openBrWindow('a.htm','','width=9');return false">`, "link:a.htm"},
		{`<td onClick="top.location.href='a'"><p onclick='location="b"; location.replace("c")'>`, "link:a link:b link:c"},
		{`<area href="javascript:MM_goToURL('parent','a.htm','self','b.htm')">`, "link:a.htm link:b.htm"},
		{`<a href="javascript:popUp('big/a.jpg', 400)"><a href="javascript:openMenu('news')">`, "link?:big/a.jpg"},
		{`<p onclick="window.open('p' + n + '.htm'); location = 'p?' + n; if (location == 'no') xhr.open('GET')">`, ""},
		{`<p onclick="if (confirm('Sure?')) location = 'delete.php'"><p onclick="track('no.htm')">`, ""},
	})
}
