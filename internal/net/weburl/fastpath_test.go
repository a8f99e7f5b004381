package weburl

import (
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed later, and wins.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "3000")
	os.Exit(m.Run())
}

var references = rapid.Custom(func(t *rapid.T) string {
	start := rapid.SampledFrom([]string{"", "", "/", "http://", "https://a.test", "//", "http:", "./", "../", "./../../"}).Draw(t, "start")
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "B", "1", "0x", "-", "/", "/", ".", "..", "%2e", "%2E", "%", "?", "#", ":", "://", "@", "[", "]", ";", "é", " ", `\`, "^", "'",
	}), 0, 7).Draw(t, "pieces")
	return start + strings.Join(pieces, "")
})

func TestFastPathAgreesWithTheStandard(t *testing.T) {
	bases := []*URL{
		nil, mustParse(t, "https://u:p@site.test:8/a/b?c/d#e"), mustParse(t, "http://site.test"), mustParse(t, "http://site.test/a/b//c/"),
	}
	rapid.Check(t, func(t *rapid.T) {
		ref := references.Draw(t, "ref")
		for _, base := range bases {
			got := resolveSimple(base, ref)
			if got == nil {
				continue
			}
			if want, err := resolveByStandard(base, ref); err != nil || *got != *want {
				t.Fatalf("%q against %v: %#v; the standard gives %#v, %v", ref, base, got, want, err)
			}
		}
	})
}

func TestSpellingIsStable(t *testing.T) {
	base := mustParse(t, "https://site.test/a/b")
	rapid.Check(t, func(t *rapid.T) {
		u, err := base.Resolve(references.Draw(t, "ref"))
		if err != nil {
			return
		}
		if again, err := Parse(u.WithFragment()); err != nil || again.WithFragment() != u.WithFragment() {
			t.Fatalf("%s parses as %v, %v", u.WithFragment(), again, err)
		}
	})
}

func BenchmarkResolve(b *testing.B) {
	base := mustParse(b, "https://www.site.test/news/index.html")
	for name, ref := range map[string]string{"plain": "2024/story.html?page=2", "dots": "../2024/story.html?page=2"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := base.Resolve(ref); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
