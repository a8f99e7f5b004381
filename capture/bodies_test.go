package capture

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

// drip sends piece so many times, ten a second, or without end if times is negative.
func drip(piece string, times int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i != times && r.Context().Err() == nil; i++ {
			_, _ = io.WriteString(w, piece)
			w.(http.Flusher).Flush()
			time.Sleep(100 * time.Millisecond)
		}
	}
}

func TestAnswersThatDoNotEndAsTheyShould(t *testing.T) {
	t.Parallel()
	b := newTestCapturer(t, Options{})
	run := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
	}

	run("a long poll is given up", func(t *testing.T) {
		site := fixture.Serve(t, fixture.Files{
			"/":     `<script>fetch("/poll"); setTimeout(() => new Image().src = "/after" + ".png", 20_000)</script>`,
			"/poll": fixture.Hang,
		})
		wantProblem(t, b.capture(t, site.URL("/"), archive.Complete), site.URL("/poll"), archive.Unanswered, "long poll")
		b.WantWhole(t, site.URL("/after.png"))
	})

	run("an event stream is cut and marked", func(t *testing.T) {
		site := fixture.Serve(t, fixture.Files{
			"/":       `<script>new EventSource("/events").onmessage = e => window.shown ??= new Image().src = "/" + e.data + ".png"</script>`,
			"/events": fixture.With(drip("data: news\n\n", -1), "Content-Type", "text/event-stream"),
		})
		wantProblem(t, b.capture(t, site.URL("/"), archive.Complete), site.URL("/events"), archive.Cut, "without end")
		b.WantWhole(t, site.URL("/news.png"))
		entry := b.only(t, site.URL("/events"))
		if events, _ := b.Read(entry); entry.Truncated != "time" || !strings.HasPrefix(string(events), "data: news\n\n") {
			t.Errorf("recorded %q, truncated by %q", events, entry.Truncated)
		}
	})

	run("what is taken in ranges or abandoned is fetched whole", func(t *testing.T) {
		piece := strings.Repeat("0123456789", 2000)
		site := fixture.Serve(t, fixture.Files{
			"/": `<script>
				fetch("/ranged" + ".bin", {headers: {Range: "bytes=10-19"}}).then(r => r.text()).then(t => new Image().src = "/" + t + ".png");
				const control = new AbortController();
				fetch("/abandoned" + ".bin", {signal: control.signal}).then(() => control.abort());
				</script>`,
			"/ranged.bin":    piece,
			"/abandoned.bin": fixture.With(drip(piece, 10), "Content-Length", strconv.Itoa(10*len(piece))),
		})
		b.capture(t, site.URL("/"), archive.Complete)
		b.WantWhole(t, site.URL("/0123456789.png"))
		if b.text(t, site.URL("/ranged.bin")) != piece || b.text(t, site.URL("/abandoned.bin")) != strings.Repeat(piece, 10) {
			t.Error("a body differs from the server's")
		}
	})

	run("a body that breaks off is tried again", func(t *testing.T) {
		broken := rawAnswer("HTTP/1.1 200 OK\r\nContent-Type: image/png\r\nContent-Length: 900\r\n\r\nshort")
		var tries atomic.Int32
		site := fixture.Serve(t, fixture.Files{
			"/":           `<img src="/once.png"><img src="/always.png">`,
			"/always.png": broken,
			"/once.png": func(w http.ResponseWriter, r *http.Request) {
				if tries.Add(1) == 1 {
					broken(w, r)
				} else {
					_, _ = w.Write(fixture.PNG("once"))
				}
			},
		})
		result := b.capture(t, site.URL("/"), archive.Partial)
		b.WantWhole(t, site.URL("/once.png"))
		wantProblem(t, result, site.URL("/always.png"), archive.Broken, "closed the connection")
		if _, whole := b.Body(site.URL("/always.png")); whole || len(result.Page.Problems) != 1 {
			t.Errorf("the broken body passes for whole: %t; problems: %+v", whole, result.Page.Problems)
		}
	})
}

func TestDownloadsOutlastThePageTimeout(t *testing.T) {
	t.Parallel()
	const pieces = 60 // six seconds
	piece := strings.Repeat("x", 10_000)
	site := fixture.Serve(t, fixture.Files{
		"/":            `<a href="/linked.zip">All of it</a>`,
		"/linked.zip":  fixture.With(drip(piece, pieces), "Content-Length", fmt.Sprint(pieces*len(piece))),
		"/attachment":  fixture.With(drip(piece, pieces), "Content-Disposition", "attachment"),
		"/endless":     fixture.With(drip("<p>more", -1), "Content-Type", "text/html"),
		"/stalled.zip": fixture.With(drip("x", -1), "Content-Length", "1000000"),
		"/large.zip":   strings.Repeat(piece, 200),
	})
	b := newTestCapturer(t, Options{Mode: Classic, PageTimeout: 3 * time.Second, ResponseTimeout: 5 * time.Second, MaxSize: 1e6})
	for _, c := range []struct{ page, file, truncated, reason string }{
		{"/", "/linked.zip", "", ""},
		{"/attachment", "/attachment", "", ""},
		{"/endless", "/endless", "time", "had not ended"},
		{"/stalled.zip", "/stalled.zip", "time", "stalled"},
		{"/large.zip", "/large.zip", "length", "size limit"},
	} {
		t.Run(c.file[1:], func(t *testing.T) {
			t.Parallel()
			if c.truncated != "" {
				wantText(t, b.capture(t, site.URL(c.page), archive.Partial).Page.Reason, c.reason)
			} else {
				b.capture(t, site.URL(c.page), archive.Complete)
				if len(b.text(t, site.URL(c.file))) != pieces*len(piece) {
					t.Error("the download is short")
				}
			}
			if got := b.only(t, site.URL(c.file)).Truncated; got != c.truncated {
				t.Errorf("WARC-Truncated is %q, want %q", got, c.truncated)
			}
		})
	}
}
