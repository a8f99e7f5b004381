package seeds

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for in, want := range map[string]string{
		"https://example.org/a?b#c":     "https://example.org/a?b#c",
		" HTTP://Example.ORG ":          "http://example.org/",
		"<https://example.org/>":        "https://example.org/",
		`"<example.org/a>"`:             "https://example.org/a",
		"\u200b“example.org”\u00a0":     "https://example.org/",
		"//example.org/a":               "https://example.org/a",
		"example.org/?to=http://b.org/": "https://example.org/?to=http://b.org/",
		"example.org:443":               "https://example.org/",
		"example.org:80":                "http://example.org/",
		"example.org:8080/a":            "http://example.org:8080/a",
		"wiki:8080":                     "http://wiki:8080/",
		"localhost":                     "http://localhost/",
		"192.0.2.1/a":                   "http://192.0.2.1/a",
		"192.0.2.1:443":                 "https://192.0.2.1/",
		"[2001:db8::1]":                 "http://[2001:db8::1]/",
		"bücher.example/café":           "https://xn--bcher-kva.example/caf%C3%A9",
		"http://example.org/my file":    "http://example.org/my%20file",
	} {
		if u, err := Parse(in); err != nil || u.WithFragment() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", in, u, err, want)
		}
	}
}

func TestParseErrorsNameTheFix(t *testing.T) {
	for in, want := range map[string]string{
		"":                            "write one such as",
		"example":                     "write one such as",
		"two words.org":               "write one such as",
		"3.5":                         "write one such as",
		"./seeds.txt":                 "write one such as",
		"ann@example.org":             "e-mail address",
		"sftp://example.org/":         "give an http, https or ftp URL",
		"htp://example.org/":          "mistyped",
		"https//example.org/":         "mistyped",
		"http://https://example.org/": "mistyped",
		"http://a.org/ http://b.org/": "each URL alone",
		"http://a.org/\tHome":         "tab",
		"http://a.org,Home":           "cannot hold ','",
		"*.example.org":               "cannot hold '*'",
		"example.org:8o":              "port",
		"example.org/caf\xe9":         "UTF-8",
	} {
		if u, err := Parse(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, %v; want an error with %q", in, u, err, want)
		}
	}
}
