package capture

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", code) }
}

// bomb unpacks to 128 MiB.
func bomb() []byte {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	spaces := bytes.Repeat([]byte(" "), 1<<20)
	for range 128 {
		_, _ = packer.Write(spaces)
	}
	_ = packer.Close()
	return packed.Bytes()
}

// Not parallel: it is all work, and no waiting.
func TestDecompressionBombs(t *testing.T) {
	packed := fixture.With(bomb(), "Content-Encoding", "gzip")
	site := fixture.Serve(t, fixture.Files{"/bomb": packed, "/bomb.js": packed, "/": `<script src=/bomb.js></script>` + scriptedPage})
	b := newTestCapturer(t, Options{})
	page := b.capture(t, site.URL("/bomb"), archive.Partial).Page
	wantText(t, page.Reason, "decompression bomb")
	wantText(t, page.RouteReason, "swamp the browser")

	wantText(t, b.capture(t, site.URL("/"), archive.Partial).Page.Reason, "bomb.js", "decompression bomb")
	b.WantWhole(t, site.URL("/seen.png"))
}

func TestABadPageCostsOnlyItself(t *testing.T) {
	t.Parallel()
	const timeout = 15 * time.Second
	site := fixture.Serve(t, fixture.Files{
		"/good":   scriptedPage,
		"/loop":   fixture.Redirect("/pool"),
		"/pool":   fixture.Redirect("/loop"),
		"/silent": fixture.Hang,
		"/spin":   `<title>Spin</title><img src=/before.png><script>for (;;);</script>`,
	})
	b := newTestCapturer(t, web{"example.com:80": site, "closed.example.com:81": site}.options(Options{PageTimeout: timeout}))
	t.Run("bad", func(t *testing.T) {
		for _, c := range []struct {
			name, url string
			outcome   archive.Outcome
			reason    string
		}{
			{"script that never yields", "http://example.com/spin", archive.Partial, "never yielded"},
			{"silent server", "http://example.com/silent", archive.Failed, "no answer"},
			{"unknown host", "http://nowhere.example.com/", archive.Failed, "no host named nowhere.example.com"},
			{"closed port", "http://closed.example.com/", archive.Failed, "refused the connection"},
			{"redirect loop", "http://example.com/loop", archive.Failed, "loop"},
		} {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				page := b.capture(t, c.url, c.outcome).Page
				wantText(t, page.Reason, c.reason)
				if page.Seconds > 3*timeout.Seconds() {
					t.Errorf("it took %v s", page.Seconds)
				}
			})
		}
	})
	b.WantWhole(t, "http://example.com/spin", "http://example.com/before.png")
	b.capture(t, "http://example.com/good", archive.Complete)
	b.WantWhole(t, "http://example.com/seen.png")
}

func TestOutcomes(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{
		"/forbidden": status(403), "/broken": status(500), "/broken.css": status(503),
		"/dead-image":  `<img src=/dead.gif><img src="http://gone.example.net/ad.gif">`,
		"/lacks-style": `<link rel=stylesheet href=/broken.css>`,
		"/to-mail":     fixture.Redirect("mailto:editor@example.com"),
	})
	b := newTestCapturer(t, web{"example.com:80": site}.options(Options{Mode: Classic}))
	for _, c := range []struct {
		path    string
		seed    bool
		outcome archive.Outcome
		reason  string
	}{
		{"/forbidden", true, archive.Blocked, "403"},
		{"/broken", true, archive.Failed, "500"},
		{"/missing", true, archive.Failed, "404"},
		{"/missing", false, archive.Skipped, "dead link"},
		{"/dead-image", true, archive.Complete, ""},
		{"/lacks-style", true, archive.Partial, "broken.css is missing"},
		{"/to-mail", true, archive.Failed, "no http, https or ftp URL"},
	} {
		wantText(t, b.request(t, Request{URL: "http://example.com" + c.path, Seed: c.seed}, c.outcome).Page.Reason, c.reason)
	}
}
