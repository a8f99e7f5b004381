package extract

import "testing"

func TestFileKind(t *testing.T) {
	for ref, want := range map[string]Kind{
		"a.PDF?x=1": Other, "a.tar.gz": Other, "a.jpeg": Image, "a.mp3": Media, "a.swf": Plugin, "a.RAM": Plugin, "a.dcr": Other, "a.rpm": "",
		"a.html": "", "a.php?f=a.pdf": "", "a.pdf/": "", "//site.zip": "",
	} {
		u, err := testURL.Resolve(ref)
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := FileKind(u); got != want || ok != (want != "") {
			t.Errorf("%s: %q, %v; want %q", ref, got, ok, want)
		}
	}
}
