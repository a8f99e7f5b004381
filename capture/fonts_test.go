package capture

import (
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func TestOnlyTheFontSubsetsOfThePagesTextAreFetched(t *testing.T) {
	t.Parallel()
	files := fixture.Files{
		"/": `<!doctype html><meta charset=utf-8><link rel=stylesheet href=/fonts.css><p>ÿ<p hidden>я</p><iframe src=/frame></iframe>
			<script>document.body.append("\u65e5"); document.fonts.load("1em F", "\u0e01")</script>`,
		"/frame":     `<meta charset=utf-8>α`,
		"/fonts.css": `i::before { content: "\f101" } @font-face { font-family: All; src: url(/all.woff2) }`,
	}
	sheet := files["/fonts.css"].(string)
	for name, unicodeRange := range map[string]string{
		"latin": "U+0-7F", "capital": "U+178", "hidden": "U+4??", "framed": "U+370-3FF", "icons": "U+F101",
		"scripted": "U+65E5", "asked": "U+E00-E7F", "unused": "U+590-5FF",
	} {
		files["/"+name+".woff2"] = "font"
		sheet += "@font-face { font-family: F; src: url(/" + name + ".woff2); unicode-range: " + unicodeRange + " }"
	}
	files["/fonts.css"], files["/all.woff2"] = sheet, "font"

	for mode, inBrowser := range map[Mode]int{Browser: 1, Classic: 0} {
		t.Run(string(mode), func(t *testing.T) {
			site := fixture.Serve(t, files)
			b := newTestCapturer(t, Options{Mode: mode})
			page := b.capture(t, site.URL("/"), archive.Complete).Page
			wantHits(t, site, 1, "/all.woff2", "/latin.woff2", "/capital.woff2", "/hidden.woff2", "/framed.woff2", "/icons.woff2")
			wantHits(t, site, inBrowser, "/scripted.woff2", "/asked.woff2")
			wantHits(t, site, 0, "/unused.woff2")
			replay := b.replay(t, b.dir(), &page)
			wantGaps(t, replay)
			for _, finding := range replay.Findings {
				if finding.URL == site.URL("/unused.woff2") {
					t.Errorf("the replay lists %+v", finding)
				}
			}
		})
	}
}
