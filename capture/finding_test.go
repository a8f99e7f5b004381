package capture

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

// copyWithout returns a collection of the bench's records, but for those of the given URLs.
func (b *testCapturer) copyWithout(t *testing.T, urls []string) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, target := t.TempDir(), regexp.MustCompile(`WARC-Target-URI: (\S+)`)
	paths, err := filepath.Glob(filepath.Join(b.dir(), "archive", "*"))
	must(err)
	file, err := os.ReadFile(paths[0])
	must(err)
	var kept []byte
	for in := bytes.NewReader(file); in.Len() > 0; {
		start := len(file) - in.Len()
		member, err := gzip.NewReader(in)
		must(err)
		member.Multistream(false)
		record, err := io.ReadAll(member)
		must(err)
		if url := target.FindSubmatch(record); url == nil || !slices.Contains(urls, string(url[1])) {
			kept = append(kept, file[start:len(file)-in.Len()]...)
		}
	}
	must(os.Mkdir(filepath.Join(dir, "archive"), 0o700))
	must(os.WriteFile(filepath.Join(dir, "archive", strings.TrimSuffix(filepath.Base(paths[0]), ".open")), kept, 0o600))
	return dir
}

func TestReplayNamesEachRemovedRecord(t *testing.T) {
	t.Parallel()
	files, askedBy := fixture.Files{}, map[string]string{} // what asks for each path
	var markup strings.Builder
	for n := range 3 {
		name := func(pattern string) string { return fmt.Sprintf(pattern, n) }
		markup.WriteString(name(`<link rel=stylesheet href=/%[1]d.css><p class=p%[1]d>Text</p><img src=/%[1]d.png>` +
			`<iframe src=/%[1]d.html></iframe><script src=/%[1]d.js></script>`))
		files[name("/%d.css")] = name(`.p%[1]d { background: url(/back%[1]d.png) }`)
		files[name("/%d.html")] = name(`<img src=/framed%d.png>`)
		files[name("/%d.js")] = name(`fetch("/%d" + ".json", {method: "POST", body: "q"}).then(r => r.json()).then(name => new Image()` +
			`.src = name + ".png")`)
		files[name("/%d.json")] = name(`"/named%d"`)
		for path, parent := range map[string]string{
			"/%d.css": "", "/%d.png": "", "/%d.html": "", "/%d.js": "",
			"/back%d.png": name("/%d.css"), "/framed%d.png": name("/%d.html"), "/%d.json": name("/%d.js"), "/named%d.png": name("/%d.json"),
		} {
			askedBy[name(path)] = parent
		}
	}
	files["/"] = markup.String()
	site, b := fixture.Serve(t, files), newTestCapturer(t, Options{})
	page := b.capture(t, site.URL("/"), archive.Complete).Page

	for seed := range uint64(3) {
		paths := slices.Sorted(maps.Keys(askedBy))
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
		removed := paths[:len(paths)/3]
		stillAsked := slices.DeleteFunc(slices.Clone(removed), func(path string) bool {
			return slices.Contains(removed, askedBy[path]) || slices.Contains(removed, askedBy[askedBy[path]])
		})
		replay := b.replay(t, b.copyWithout(t, site.URLs(removed...)), &page)
		wantGaps(t, replay, site.URLs(stillAsked...)...)
		for _, f := range replay.Findings {
			parent := askedBy[strings.TrimPrefix(f.URL, site.URL(""))]
			if ext := filepath.Ext(parent); ext != ".css" && ext != ".html" {
				parent = "/" // a script asks in its document's name
			}
			if f.Gap && f.AskedBy != site.URL(parent) {
				t.Errorf("%s is said to be asked for by %q, not %s", f.URL, f.AskedBy, parent)
			}
		}
	}
}

func TestOwnCaptureHoldsItsRefreshTarget(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": `<meta http-equiv=refresh content="600; url=/?refresh=1">News`})
	b := newTestCapturer(t, Options{})
	page := b.capture(t, site.URL("/"), archive.Complete).Page
	wantGaps(t, b.replay(t, b.dir(), &page))
	wantGaps(t, b.replay(t, b.copyWithout(t, site.URLs("/?refresh=1")), &page), site.URL("/?refresh=1"))
}
