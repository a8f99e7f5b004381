package behaviors_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
)

const searchPage = `<input id=q><button id=next>Next</button><p id=tip>Tip</p>
<div id=pane style="height:99px;overflow:auto"><p style="height:999px"></div>
<script>
const load = (name) => (new Image().src = name + ".png");
let n = 0;
q.onkeydown = (e) => e.key === "Enter" && e.isTrusted && setTimeout(() => {
  load(q.value);
  document.body.append(Object.assign(document.createElement("h2"), { textContent: "Found" }));
}, 8000);
next.onclick = () => { load(++n); next.disabled = n === 3; };
tip.onmouseover = () => load("tip");
pane.onscroll = () => load("pane");
</script>`

func withCustom(t *testing.T, name, text string) (*capture.Capturer, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := capture.Open(t.Context(), t.TempDir(), capture.Options{
		AllowPrivate: true, Behaviors: behaviors.Options{Only: []string{"none"}, Files: []string{path}},
	})
	if err == nil {
		t.Cleanup(func() { _ = c.Close() })
	}
	return c, err
}

func TestCustomBehaviors(t *testing.T) {
	for name, test := range map[string]struct{ text, reason string }{
		"rules.yaml": {text: "\ufeff" + strings.ReplaceAll(`- url: /elsewhere
  steps: [click: '#tip']
- URL: /search
  steps:
    - type: {into: '#q', text: "otter\n"}
    - wait: h2
    - repeat:
        steps:
          - click: '#next'
    - hover: '#tip'
    - wait: 1 s
    - scroll: '#pane'
`, "\n", "\r\n")},
		"script.js": {reason: "script.js:6: ReferenceError: oops", text: `// @url /search
await page.type("#q", "otter\n");
await new Promise((done) => setTimeout(done, 9000));
while (await page.click("#next"));
await page.hover(page.all("p")[0]); await page.scroll("#pane");
oops();`},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := withCustom(t, name, test.text)
			if err != nil {
				t.Fatal(err)
			}
			file := fixture.With(searchPage, "Content-Security-Policy", "script-src 'unsafe-inline'")
			site := fixture.Serve(t, fixture.Files{"/search.html": file})
			result, err := c.Capture(t.Context(), capture.Request{URL: site.URL("/search.html")})
			if err != nil {
				t.Fatal(err)
			}
			fixture.Open(t, c.Collection().Dir()).WantWhole(t, site.URLs("/otter.png", "/1.png", "/3.png", "/tip.png", "/pane.png")...)
			if page := result.Page; !strings.Contains(page.Reason, test.reason) || (page.Outcome == archive.Complete) != (test.reason == "") {
				t.Errorf("%s: %s", page.Outcome, page.Reason)
			}
		})
	}
}

func TestMistakesInCustomBehaviorsNameTheirLine(t *testing.T) {
	for want, text := range map[string]string{
		`a.yaml:2: there is no key "clik" here: did you mean "click"?`: "steps:\n  - clik: a",
		"b.yaml:2: a value is missing":                                 "steps:\n  - click: #next",
		`c.yaml:3: "a[" is no CSS selector`:                            "steps:\n  - click: a\n  - hover: a[",
		`d.yaml:1: "*.com" is no regular expression`:                   "url: '*.com'\nsteps: [click: a]",
		`e.yaml:2: "2" is no time`:                                     "steps:\n  - wait: 2",
		"f.yaml:2: found character":                                    "steps:\n\t- wait: 2s",
		"g.js:2: SyntaxError":                                          "await page.click('a');\nif (;",
	} {
		name, _, _ := strings.Cut(want, ":")
		if _, err := withCustom(t, name, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
