//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
)

// A site is a tree of articles of 320 words, each with an image of its own.
// All share a style sheet, a script and two images.
// If it is mixed, every fifth is a shell that a script fills, and the only way to its children.
type site struct {
	pages   int
	mixed   bool
	latency time.Duration

	*httptest.Server
}

const fanOut = 5

var shared = map[string][2]string{
	"/site.css": {"text/css", "body { background: url(/paper.png) }"},
	"/site.js":  {"text/javascript", "document.documentElement.className = 'scripted'"},
	"/app.js": {"text/javascript", `fetch("/data" + location.pathname).then((r) => r.json())
		.then(({ markup }) => { document.querySelector("main").innerHTML = markup })`},
}

// start makes every response beforehand, so that the server takes little from the programs that are timed.
func (s site) start() *site {
	files := maps.Clone(shared)
	picture := func(path string) { files[path] = [2]string{"image/png", string(fixture.PNG(path))} }
	picture("/logo.png")
	picture("/paper.png")
	for n := range s.pages {
		picture(fmt.Sprintf("/pictures/%d.png", n))
		content := "<main>" + s.article(n) + "</main>"
		if s.isShell(n) {
			data, _ := json.Marshal(map[string]string{"markup": s.article(n)})
			content = "<main></main><script src=/app.js></script>"
			files[fmt.Sprint("/data/page/", n)] = [2]string{"application/json", string(data)}
		}
		files[fmt.Sprint("/page/", n)] = [2]string{"text/html; charset=utf-8", fmt.Sprintf(`<!doctype html><title>Article %d</title>
			<link rel=stylesheet href=/site.css><script src=/site.js></script>`+
			`<header><a href=/page/0><img src=/logo.png alt=Home></a></header>%s`, n, content)}
	}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-time.After(s.latency)
		if file, ok := files[r.URL.Path]; ok {
			w.Header().Set("Content-Type", file[0])
			w.Header().Set("Content-Length", fmt.Sprint(len(file[1])))
			_, _ = io.WriteString(w, file[1])
		} else {
			http.NotFound(w, r)
		}
	}))
	return &s
}

func (s *site) isShell(n int) bool { return s.mixed && n%5 == 4 }

func (s *site) article(n int) string {
	markup := fmt.Sprintf("<h1>Article %d</h1><img src=/pictures/%[1]d.png alt=''><p>", n)
	for sentence := range 8 {
		markup += strings.NewReplacer("<p>", "", "</p>", "").Replace(fixture.Prose(n, " ", sentence))
	}
	for child := fanOut*n + 1; child <= fanOut*n+fanOut && child < s.pages; child++ {
		markup += fmt.Sprintf(` <a href="/page/%d">Article %[1]d</a>`, child)
	}
	return markup
}

func (s *site) page(n int) string { return fmt.Sprintf("%s/page/%d", s.URL, n) }

// wanted returns what a run of pages is made of.
func (s *site) wanted(from, to int) []string {
	urls := []string{s.URL + "/site.css", s.URL + "/site.js", s.URL + "/logo.png", s.URL + "/paper.png"}
	for n := from; n < to; n++ {
		urls = append(urls, s.page(n), fmt.Sprintf("%s/pictures/%d.png", s.URL, n))
		if s.isShell(n) {
			urls = append(urls, fmt.Sprintf("%s/data/page/%d", s.URL, n))
		}
	}
	return urls
}
