package extract

import "testing"

func TestTitleAndText(t *testing.T) {
	doc := fromHTML(t, `<svg><title>Icon</title></svg><title> Fish &amp;
		<chips> </title><title>Second</title><style>p{}</style><script>x</script>
		<h1>Big  <b>bo</b>ld</h1><noscript>Enable scripts</noscript><template><p>Later</template>
		<div hidden><div>a</div>b</div><p>One<br>two<table><tr><td>3<td>4</table>
		<template shadowrootmode=open>Shadow</template>`)
	if doc.Title != "Fish & <chips>" || doc.Text != "Big bold\nOne\ntwo\n3 4\nShadow" {
		t.Errorf("title %q, text %q", doc.Title, doc.Text)
	}
}
