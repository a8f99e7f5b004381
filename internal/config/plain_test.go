package config

import (
	"regexp"
	"testing"
)

func TestPlainPatterns(t *testing.T) {
	for plain, c := range map[string]struct{ matches, misses string }{
		"*.pdf":          {"/a/b.PDF?download=1", "/b.pdf.html"},
		"?share=":        {"/post?id=1&share=mail", "/share=1"},
		"*?share=*":      {"/post?share=mail", "/post?reshare=1"},
		"/news/*/print":  {"/news/2020/a/print", "/print/news/"},
		" /wiki/Zürich ": {"/wiki/Z%C3%BCrich", "/wiki/Zurich"},
		"a(b)+.html":     {"/a(b)+.html", "/abb.html"},
		"/page?id=3":     {"/page?id=3", "/pagid=3"},
	} {
		pattern := regexp.MustCompile(RegexpOfPlain(plain))
		if !pattern.MatchString("http://site.test"+c.matches) || pattern.MatchString("http://site.test"+c.misses) {
			t.Errorf("%s became %s", plain, pattern)
		}
	}
}
