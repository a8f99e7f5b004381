package extract

import "testing"

func TestParseRefresh(t *testing.T) {
	for value, want := range map[string]string{
		"0;url=a": "a", " 1.5 , URL = 'a b'c": "a%20b", `0; "a`: "a", "0 a": "a", "0;urls.html": "urls.html", "0;url=a;b": "a;b",
		"5": "", "5;": "", "url=a": "", "5s;url=a": "", "0;url=javascript:go()": "", "": "",
	} {
		u, ok := ParseRefresh(value, testURL)
		if ok != (want != "") || ok && u.String() != testDirectory+want {
			t.Errorf("%q: %v, %v; want %q", value, u, ok, want)
		}
	}
}
