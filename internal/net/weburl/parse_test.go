package weburl

import (
	"errors"
	"strings"
	"testing"
)

// The wanted values are what Chromium 156 sent to a proxy.
func TestResolveSpellsAsChromeDoes(t *testing.T) {
	base := mustParse(t, "http://site.test/dir/page?old#old")
	for ref, want := range map[string]string{
		"/^|'{}` \"<>[]~!$&()*+,;=:@": "http://site.test/%5E%7C'%7B%7D%60%20%22%3C%3E[]~!$&()*+,;=:@",
		"?^|'{}` \"<>[]\\?/":          "http://site.test/dir/page?^|%27{}`%20%22%3C%3E[]\\?/",
		"/%7e%41%2f%2e%zz%":           "http://site.test/%7e%41%2f%2e%zz%",
		"/a/%2e%2E/b":                 "http://site.test/b",
		"/e//a/./b/..//c":             "http://site.test/e//a//c",
		`..\a\b`:                      "http://site.test/a/b",
		"/é?é%e9":                     "http://site.test/%C3%A9?%C3%A9%e9",
		"/a\x01\x7f\t\nb":             "http://site.test/a%01%7Fb",
		"  a b  ":                     "http://site.test/dir/a%20b",
		"/a?":                         "http://site.test/a?",
		"/a b?#x":                     "http://site.test/a%20b?",
		"":                            "http://site.test/dir/page?old",
		"http:x":                      "http://site.test/dir/x",
		"//A_b.test:80":               "http://a_b.test/",
		"http://faß.test/":            "http://xn--fa-hia.test/",
		"http://0x7f.1:080/":          "http://127.0.0.1/",
		"http://a..b.test./":          "http://a..b.test./",
		"WSS://site.test:443/s":       "https://site.test/s",
		"ws://site.test:443/s":        "http://site.test:443/s",
		"/caf\xe9?\xe9":               "http://site.test/caf%E9?%E9",
	} {
		if got, err := base.Resolve(ref); err != nil || got.String() != want {
			t.Errorf("Resolve(%q) = %v, %v; want %s", ref, got, err, want)
		}
	}
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	base := mustParse(t, "http://a%40b:p%20w@site.test/")
	for ref, want := range map[string]string{"x": "a@b:p w", "../x": "a@b:p w", "//other.test/": ":", "http://other.test/": ":"} {
		u, err := base.Resolve(ref)
		if err != nil || u.Username+":"+u.Password != want {
			t.Errorf("Resolve(%q) = %#v, %v; want credentials %q", ref, u, err, want)
		}
	}
}

func TestParseErrorsNameTheFix(t *testing.T) {
	for in, want := range map[string]string{
		"site.test/a":            "start with http://",
		"":                       "start with http://",
		"http://":                "host name must follow",
		"http://site.test:0/":    "1 to 65535",
		"http://site.test:8o/":   "1 to 65535",
		"http://site.test:99999": "1 to 65535",
		"ht\ttps:" + strings.Repeat("a", 5000) + "@a.test": "too long",
		"http://a b.test/":                                "check the spelling",
		"http://" + strings.Repeat("@", 1<<20):            "too long",
		"http://a.test/" + strings.Repeat("a", maxLength): "at most",
	} {
		if _, err := Parse(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.40q): %v; want %q", in, err, want)
		}
	}
}

func TestOtherSchemes(t *testing.T) {
	for in, want := range map[string]SchemeError{
		"SFTP://site.test/a": {"sftp", "sftp://site.test/a"},
		"mailto:a@site.test": {"mailto", "mailto:a@site.test"},
	} {
		_, err := Parse(in)
		if got, ok := errors.AsType[*SchemeError](err); !ok || *got != want {
			t.Errorf("Parse(%q): %#v; want %#v", in, err, want)
		}
	}
}
