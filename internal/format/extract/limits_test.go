package extract

import (
	"fmt"
	"html"
	"strings"
	"testing"
	"unicode/utf8"
)

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestEachLimitCutsAndSaysSo(t *testing.T) {
	nested := "<img src=deep>"
	for range maxSrcdocDepth + 1 {
		nested = `<iframe srcdoc="` + html.EscapeString(nested) + `"></iframe>`
	}
	for name, c := range map[string]struct {
		body     string
		mostRefs int
	}{
		"references":  {numbered("<a href=%d>", maxRefs+1), maxRefs},
		"long URL":    {"<img src=" + strings.Repeat("a", maxURLBytes+1) + ">", 1},
		"long base":   {"<base href=/" + strings.Repeat("a", 30_000) + "/>" + numbered("<a href=%d>", 5000), 1000},
		"unfetchable": {numbered("<a href=sftp://f.test/%d>", maxUnfetchable+1), 1},
		"attributes":  {"<p" + numbered(" a%d", maxAttributes+1) + ">", 1},
		"srcdoc":      {nested, 1},
		"text":        {"a" + strings.Repeat("é", maxTextBytes), 1},
	} {
		doc := fromHTML(t, "<img src=first>"+c.body)
		if !doc.Cut || len(doc.Refs) == 0 || len(doc.Refs) > c.mostRefs || len(doc.Text) > maxTextBytes || !utf8.ValidString(doc.Text) {
			t.Errorf("%s: Cut %v, %d references, %d bytes of text", name, doc.Cut, len(doc.Refs), len(doc.Text))
		}
	}
}

func TestEndlessBodyEnds(t *testing.T) {
	chunk := strings.Repeat(" ", 4000) + "<br>"
	doc, err := From(readerFunc(func(p []byte) (int, error) { return copy(p, chunk), nil }), Source{URL: testURL, ContentType: "text/html"})
	if err != nil || !doc.Cut {
		t.Errorf("Cut %v, %v", doc.Cut, err)
	}
}
