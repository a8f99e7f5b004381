package xmlscan

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

var testLimits = Limits{Elements: 10, ValueBytes: 20}

func TestParseReadsSloppyDocuments(t *testing.T) {
	for name, c := range map[string]struct{ document, text, href string }{
		"prefixes":       {`<?xml version="1.0"?><!-- c --><x:A><x:B xlink:HREF=" u ">t</x:B></x:A>`, "t", "u"},
		"bare ampersand": {`<a><b href="?x&copy=1&amp;y">?x&copy=1&amp;y&region;</b></a>`, "?x&copy=1&y&region;", "?x&copy=1&y"},
		"CDATA":          {"<a><b>\n<![CDATA[<i>&amp;]]>\n</b></a>", "<i>&amp;", ""},
		"left open":      {`<a><c><d></c><b>t</a>`, "t", ""},
		"stray end tag":  {`<a></c><b>t</b></a>`, "t", ""},
		"HTML names":     {`<a><title/><script></script><b>1 < 2</b></a>`, "1 < 2", ""},
		"long value":     {`<a><b href="` + strings.Repeat("u", 21) + `">t</b></a>`, "t", ""},
		"Latin-1":        {"<?xml version='1.0' encoding='ISO-8859-1'?><a><b>\xe9</b></a>", "é", ""},
		"false UTF-16":   {"<?xml version='1.0' encoding='UTF-16'?><a><b>é</b></a>", "é", ""},
		"UTF-16":         {"\xff\xfe" + strings.Join(strings.Split("<a><b>t</b></a>", ""), "\x00") + "\x00", "t", ""},
	} {
		root, err := Parse([]byte(c.document), testLimits)
		b := root.First("B")
		if err != nil || b == nil {
			t.Errorf("%s: got %+v, %v", name, root, err)
		} else if string(b.Text) != c.text || b.Attr("href") != c.href {
			t.Errorf("%s: got text %q and href %q", name, b.Text, b.Attr("href"))
		}
	}
}

func TestParseReturnsWhatPrecedesAnError(t *testing.T) {
	var attributes strings.Builder
	for i := range maxAttributes + 1 {
		fmt.Fprintf(&attributes, " a%d=''", i)
	}
	for rest, want := range map[string]error{
		"<c>":                             io.ErrUnexpectedEOF,
		strings.Repeat("<c/>", 9):         ErrTooManyElements,
		"<c" + attributes.String() + "/>": ErrTooManyAttributes,
	} {
		root, err := Parse([]byte("<a><b/>"+rest), testLimits)
		if !errors.Is(err, want) || root.First("b") == nil {
			t.Errorf("got %+v and %v, want %v", root, err, want)
		}
	}
}

func TestScannerLimitsATokensSize(t *testing.T) {
	s := NewScanner(strings.NewReader("<a>"+strings.Repeat("x", 100)+"</a>"), 10)
	for s.Scan() {
		if s.Kind == EndTag {
			t.Error("it read past the long text")
		}
	}
	if !errors.Is(s.Err(), ErrTokenTooLong) {
		t.Errorf("got %v", s.Err())
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "text</a>", "<a/>more", "<a><b c='d'>e</a>"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		if root, err := Parse(document, testLimits); root == nil && err == nil {
			t.Error("neither a root nor an error")
		}
	})
}
