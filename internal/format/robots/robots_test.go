package robots

import (
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const all = "User-agent: *\n"

func parse(text string) *File { return Parse(strings.NewReader(text), "copal") }

func verdict(f *File, target string) string {
	rule, _ := f.Forbids(&weburl.URL{Target: target})
	return strings.TrimPrefix(rule, "Disallow: ")
}

var examples = []struct{ name, text, target, rule string }{
	{"prefix", all + "Disallow: /a # why", "/ab", "/a"},
	{"paths have case", all + "Disallow: /a", "/A", ""},
	{"empty rule", all + "Disallow:", "/", ""},
	{"no group", "Disallow: /", "/", ""},
	{"itself", all + "Disallow: /", "/robots.txt", ""},
	{"longest", all + "Allow: /a\nDisallow: /a/b", "/a/b", "/a/b"},
	{"tie", all + "Disallow: /a\nAllow: /a", "/a", ""},
	{"our group", all + "Disallow: /\nUSER-AGENT: Copal/1.0\nDisallow:", "/", ""},
	{"our empty group", all + "Disallow: /\nUser-agent: copal", "/", ""},
	{"a longer token", "User-agent: copal-news\nDisallow: /", "/", ""},
	{"merged", "User-agent: copal\nAllow: /\nUser-agent: b\nAllow: /b\nUser-agent: copal\nDisallow: /b", "/b", "/b"},
	{"other records", "User-agent: copal\nSitemap: /s\n\nUser-agent: b\nDisallow: /", "/", "/"},
	{"BOM and CR", "\ufeffUser-agent : *\rAllow: /b\r\nDisallow:\t/a\r", "/a", "/a"},
	{"end", all + "Disallow: /*.gif$", "/a.gif.gif", "/*.gif$"},
	{"not the end", all + "Disallow: /*.gif$", "/a.gif?x", ""},
	{"unreserved", all + "Disallow: /%62%7e", "/b~", "/%62%7e"},
	{"UTF-8", all + "Disallow: /ツ", "/%e3%83%84", "/ツ"},
	{"escaped slash", all + "Disallow: /a/b", "/a%2Fb", ""},
	{"URL in a query", all + "Disallow: /?u=https://a.b", "/?u=https%3A%2F%2Fa.b", "/?u=https://a.b"},
	{"escape anywhere", all + "Disallow: /*%2f", "/?u=%2F", "/*%2f"},
	{"plain specials", all + "Disallow: /%2A%24", "/*$x", "/%2A%24"},
	{"no wildcard", all + "Disallow: /%2A", "/a", ""},
	{"HTML", "<!-- x -->\n<!DOCTYPE html><pre>\n" + all + "Disallow: /", "/", ""},
}

func TestForbids(t *testing.T) {
	for _, e := range examples {
		if got := verdict(parse(e.text), e.target); got != e.rule {
			t.Errorf("%s: got %q, want %q", e.name, got, e.rule)
		}
	}
	if got := verdict(nil, "/"); got != "" {
		t.Errorf("a nil File forbids by %q", got)
	}
}

func TestDelayAndSitemaps(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"Crawl-delay: 0.5": time.Second / 2, "Crawl-delay: NaN": 0, "Crawl-delay: -1": 0, "Crawl-delay: 1e99": maxDelay,
		"Crawl-delay: 1\nUser-agent: b\nCrawl-delay: 60": time.Second,
		"Allow: /\nUser-agent: b\nCrawl-delay: 60":       0,
	} {
		f := parse("Sitemap: /A.xml\n" + all + text + "\nsitemap: http://b/")
		if f.Delay != want || !slices.Equal(f.Sitemaps, []string{"/A.xml", "http://b/"}) {
			t.Errorf("%q: got %v and %q", text, f.Delay, f.Sitemaps)
		}
	}
}

func TestLimits(t *testing.T) {
	const tail = "\nDisallow: /a\nDisallow: /"
	f := parse(all + strings.Repeat("#", maxSize-len(all+tail)) + tail + "bcd\n")
	if verdict(f, "/a") != "/a" || verdict(f, "/bcd") != "" {
		t.Errorf("rules at the limit: %v", f.rules)
	}
	// A matcher that backtracks would never finish this.
	if verdict(parse(all+"Disallow: /"+strings.Repeat("*a", 5000)+"b"), "/"+strings.Repeat("a", 50000)) != "" {
		t.Error("many wildcards matched wrongly")
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		target := rapid.StringMatching(`/[ab?]{0,5}`).Draw(t, "target")
		text, longest, want := all, 0, false
		for _, line := range rapid.SliceOf(rapid.StringMatching(`(A|Disa)llow: /[ab?*]{0,4}\$?`)).Draw(t, "rules") {
			text += line + "\n"
			key, pattern, _ := strings.Cut(line, ": ")
			re := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "?", `\?`).Replace(pattern))
			if re.MatchString(target) && (len(pattern) > longest || len(pattern) == longest && key == "Allow") {
				longest, want = len(pattern), key != "Allow"
			}
		}
		if _, got := parse(text).Forbids(&weburl.URL{Target: target}); got != want {
			t.Fatalf("forbidden is %v", got)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, e := range examples {
		f.Add(e.text, e.target)
	}
	f.Fuzz(func(t *testing.T, text, target string) {
		file := parse(text)
		if rule := verdict(file, target); !strings.Contains(text, rule) || file.Delay < 0 {
			t.Errorf("rule %q, delay %v", rule, file.Delay)
		}
	})
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line is parsed later
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}
