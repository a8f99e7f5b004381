package seeds

import (
	"strings"
	"testing"
)

// checkFiles reads each file, and compares its seeds with those wanted, in which ~ stands for "http://a.org/".
func checkFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for file, want := range files {
		got, err := readAll(strings.NewReader(strings.ReplaceAll(file, "~", "http://a.org/")))
		if spelt := strings.ReplaceAll(strings.Join(got, "|"), "http://a.org/", "~"); err != nil || spelt != want {
			t.Errorf("%.300q: %s, %v; want %s", file, spelt, err, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	checkFiles(t, map[string]string{
		"# Notes\n\nSome prose, e.g. this.\n- [A, b](~a_(b))\n- [C](~1,2), [D [x]](~d \"T (t)\")": "4 ~a_(b)|5 ~1,2|5 ~d",
		"[~cut…](~whole) [E](<~e f>) [G](~g\\)?a&amp;b&copy=1)":                                   "1 ~whole|1 ~e%20f|1 ~g)?a&b&copy=1",
		"* See ~a, (~b_(c)). **~d** <~e.> `~f`\n1. ~Inc.\n> - [x] b.org\nc.org # why\nDone.": "1 ~a|1 ~b_(c)|1 ~d|1 ~e.|1 ~f|2 ~Inc.|" +
			"3 https://b.org/|4 https://c.org/",
		"[![badge](~no.png)](~a) ![](~no.png) [up](#top) [b](b.md) [m](mailto:a@a.org) <!-- ~no -->": "1 ~a",
		"See [it][1].\n\n[1]: ~a 'Title'":                 "3 ~a",
		"| Name | URL |\n|---|---|\n|A|~a|\n| B | ~b,c |": "3 ~a|4 ~b,c",
		"## [A](~a)\n# ~off\n- ~b, ~c":                    "1 ~a|3 ~b|3 ~c",
		"- a.org\n- b.org/x":                              "1 https://a.org/|2 https://b.org/x",
		"- [A](htp://a.org)\n- htp://a.org\n- ~a":         "1 bad|2 bad|3 ~a",
		"<p align=center>Hello</p>\n\n[A](~a)":            "3 ~a",
		"- ~a\n" + strings.Repeat("x", 2*maxLineBytes):    "1 ~a|2 bad",
	})
}

func TestListsAndTablesAreNotTakenForMarkdown(t *testing.T) {
	checkFiles(t, map[string]string{
		"url,note\n~a,see [this](~no)":         "2 ~a",
		"note,url\n1. First,~a\n2. Second,~b":  "2 ~a|3 ~b",
		"note,url\n1. First,~a,x\n- ~no,~b,y":  "2 ~a|3 ~b",
		"# from [a list](~no)\n~a_(b)\nwords":  "2 ~a_(b)|3 bad",
		"<~a>\n~b[1]\n~fossils,37460\n~c_(d),": "1 ~a|2 ~b[1]|3 ~fossils,37460|4 ~c_(d),",
	})
}
