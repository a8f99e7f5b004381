package blocklist

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func read(t testing.TB, text string) (*List, error) {
	path := filepath.Join(t.TempDir(), "list.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func blocks(l *List, url, kind string) bool {
	u, _ := weburl.Parse(url)
	page, _ := weburl.Parse("https://www.news.test/story")
	_, blocked := l.Blocks(Request{URL: u, Page: page, Type: kind})
	return blocked
}

func TestRules(t *testing.T) {
	for _, test := range []struct{ list, blocked, spared string }{
		{"\ufeff# hosts\r\n127.0.0.1 localhost\r\n0.0.0.0\tAds.test b.test # two\r\n", "https://ads.test/x", "https://sub.ads.test/x"},
		{"! an old Mac\r||ads.test^\r||b.test^\r", "https://ads.test/x", "https://c.test/x"},
		{"ads.test", "https://sub.ads.test/x", "https://loads.test/ads.test"},
		{"bücher.test", "https://xn--bcher-kva.test/", "https://bucher.test/"},
		{"[Adblock Plus 2.0]\n! a comment\nads.js", "https://a.test/ADS.js", "https://a.test/ad.js"},
		{"||ads.test^", "https://a.ads.test:8443/", "https://ads.test.example/"},
		{"||a.test/banner/*/img^", "http://x.a.test/banner/1/2/img?x", "http://a.test/banner/1/imgs"},
		{"|http://a.test/x|", "http://a.test/x", "http://a.test/xy"},
		{"/ad[0-9]+\\./", "http://a.test/ad12.png", "http://a.test/adx.png"},
		{"/track/*$third-party", "http://a.test/track/1", "http://cdn.news.test/track/1"},
		{"/Track/*$match-case", "http://a.test/Track/1", "http://a.test/track/1"},
		{"||a.test^$image,domain=news.test|~blog.news.test\n||b.test^$script", "http://a.test/", "http://b.test/"},
		{"||a.test^$~script\n||b.test^$domain=~news.test", "http://a.test/", "http://b.test/"},
		{"||a.test^\n@@||a.test/good/", "http://a.test/bad/", "http://a.test/good/x"},
		{"||a.test^\n||b.test^$popup\n||b.test^$csp=x\nb.test##.ad", "http://a.test/", "http://b.test/"},
		{"||a.test^\n@@||news.test^$document", "", "http://a.test/"},
	} {
		l, err := read(t, test.list)
		if err != nil {
			t.Errorf("%q: %v", test.list, err)
		} else if test.blocked != "" && !blocks(l, test.blocked, "image") || blocks(l, test.spared, "image") {
			t.Errorf("%q is to block %s, and not %s", test.list, test.blocked, test.spared)
		}
	}
}

func TestErrorsNameTheLineAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"ads.test\nMy block list":  "list.txt:2:",
		"<!doctype html>":          "0.0.0.0 ads.example",
		"0.0.0.0 https://ads.test": "no scheme",
		"# nothing":                "has no rules",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("0.0.0.0 a.test\n||a.test/*^|$image,domain=b.test|~c.test\n@@/a+/")
	f.Fuzz(func(t *testing.T, text string) {
		l := &List{hosts: map[string]Match{}, block: ruleSet{}, except: ruleSet{}, pageExceptions: ruleSet{}}
		if err := l.read("list", strings.NewReader(text)); err != nil && !strings.HasPrefix(err.Error(), "list") {
			t.Errorf("the error does not name the file: %v", err)
		}
		blocks(l, "http://a.test/a/b?c=d", "image")
	})
}
