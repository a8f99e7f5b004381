package weburl

import "testing"

func mustParse(tb testing.TB, s string) *URL {
	tb.Helper()
	u, err := Parse(s)
	if err != nil {
		tb.Fatalf("Parse(%q): %v", s, err)
	}
	return u
}

func TestParts(t *testing.T) {
	type parts struct{ withFragment, authority, address, origin, path, query, ext, site string }
	for in, want := range map[string]parts{
		"https://u:p@www.Example.co.uk/a.b/C.PDF?x=1.png#top": {
			"https://www.example.co.uk/a.b/C.PDF?x=1.png#top", "www.example.co.uk", "www.example.co.uk:443",
			"https://www.example.co.uk", "/a.b/C.PDF", "x=1.png", ".pdf", "example.co.uk",
		},
		"http://[::1]/a.b/":      {"http://[::1]/a.b/", "[::1]", "[::1]:80", "http://[::1]", "/a.b/", "", "", "::1"},
		"http://[::1]:443":       {"http://[::1]:443/", "[::1]:443", "[::1]:443", "http://[::1]:443", "/", "", "", "::1"},
		"http://10.0.0.1":        {"http://10.0.0.1/", "10.0.0.1", "10.0.0.1:80", "http://10.0.0.1", "/", "", "", "10.0.0.1"},
		"http://wiki/a.zip;s=.1": {"http://wiki/a.zip;s=.1", "wiki", "wiki:80", "http://wiki", "/a.zip;s=.1", "", ".zip", "wiki"},
		"http://a.b.org./":       {"http://a.b.org./", "a.b.org.", "a.b.org.:80", "http://a.b.org.", "/", "", "", "b.org"},
	} {
		u := mustParse(t, in)
		got := parts{u.WithFragment(), u.Authority(), u.Address(), u.Origin(), u.Path(), u.Query(), u.Ext(), u.Site()}
		if got != want {
			t.Errorf("%s:\n got %q\nwant %q", in, got, want)
		}
	}
}

func TestWithRoute(t *testing.T) {
	for fragment, want := range map[string]string{"": "", "#top": "", "#a/b": "", "#/a?b": "#/a?b", "#!a": "#!a"} {
		u, err := Parse("http://a.test/" + fragment)
		if err != nil || u.WithRoute() != "http://a.test/"+want {
			t.Errorf("%s: %+v, %v", fragment, u, err)
		}
	}
}
