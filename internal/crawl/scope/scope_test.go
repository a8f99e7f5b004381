package scope

import (
	"testing"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func at(t *testing.T, s string) *weburl.URL {
	t.Helper()
	u, err := weburl.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestAdmits(t *testing.T) {
	seed := at(t, "http://example.co.uk/docs/intro?from=/a/b")
	kinds := []Kind{Page, Prefix, Host, Domain, Any}
	for link, narrowest := range map[string]Kind{
		"http://example.co.uk/docs/":           Prefix,
		"https://www.example.co.uk/docs/a/b?c": Prefix,
		"http://example.co.uk/docs-old/":       Host,
		"http://example.co.uk/?/docs/":         Host,
		"http://example.co.uk:8080/docs/":      Domain,
		"http://blog.example.co.uk/docs/":      Domain,
		"http://other.co.uk/docs/":             Any,
		"http://example.co.uk.test/docs/":      Any,
	} {
		want := false
		for _, kind := range kinds {
			want = want || kind == narrowest
			if got := Of(kind, seed).Admits(at(t, link)); got != want {
				t.Errorf("%s admits %s: %v", kind, link, got)
			}
		}
	}
}

func TestRedirected(t *testing.T) {
	for _, c := range []struct {
		seed, final string
		want        Scope
	}{
		{"http://a.test/docs", "https://www.a.test/docs/", "prefix a.test/docs/"},
		{"http://www.a.test/docs/", "https://a.test/home/en/", "prefix a.test/docs/"},
		{"http://a.test:8080/docs/", "https://a.test:8443/docs/", "prefix a.test:8443/docs/"},
		{"http://a.test:8080/", "http://a.test:9090/", "prefix a.test:8080/"},
		{"http://a.test/docs", "https://b.test/docs/", "prefix a.test/"},
	} {
		seed := at(t, c.seed)
		if got := Of(Prefix, seed).Redirected(seed, at(t, c.final)); got != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.seed, c.final, got, c.want)
		}
	}
}

func TestParseKind(t *testing.T) {
	if kind, err := ParseKind("host"); kind != Host || err != nil {
		t.Errorf("got %q, %v", kind, err)
	}
	if _, err := ParseKind("site"); err == nil {
		t.Error("took an unknown kind")
	}
}
