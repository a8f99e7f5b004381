package capture

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/fixture"
)

const (
	soundPieces  = 8
	framesAPiece = 400 // 9.6 s
)

// silence returns MP3 frames of 24 ms: 32 kbit/s, 48 kHz, mono.
func silence(frames int) []byte {
	frame := make([]byte, 96)
	copy(frame, "\xff\xfb\x14\xc0")
	return bytes.Repeat(frame, frames)
}

// scriptedPlayer keeps 5 s ahead of what it plays. A test's script may replace any of its first variables.
const scriptedPlayer = `<!doctype html><audio controls></audio><script type=module>
let player = document.querySelector("audio"), pieces = 8, length = 76.8;
let load = async (n) => {
  const response = await fetch("/piece?n=" + n);
  if (!response.ok) throw new Error("refused");
  return response.arrayBuffer();
};
let watch = () => (player.ontimeupdate = fill);
%s;
const source = new MediaSource();
let buffer, next = 0, busy;
async function fill() {
  if (busy || next === pieces || (buffer.buffered.length && buffer.buffered.end(0) > player.currentTime + 5)) return;
  busy = true;
  buffer.appendBuffer(await load(next++));
}
source.onsourceopen = () => {
  buffer = source.addSourceBuffer("audio/mpeg");
  if (length) source.duration = length;
  buffer.onupdateend = () => (busy = false);
  watch();
  fill();
};
player.src = URL.createObjectURL(source);
</script>`

func servePlayer(t *testing.T, script string) *fixture.Site {
	var broadcastUntil atomic.Int64 // in frames
	began := time.Now()
	return fixture.Serve(t, fixture.Files{
		"/index.html": fmt.Sprintf(scriptedPlayer, script),
		"/piece": func(w http.ResponseWriter, r *http.Request) {
			if n, _ := strconv.Atoi(r.URL.Query().Get("n")); n >= soundPieces {
				http.Error(w, "expired", http.StatusForbidden)
				return
			}
			w.Header().Set("Content-Type", "audio/mpeg")
			_, _ = w.Write(silence(framesAPiece))
		},
		"/live": func(w http.ResponseWriter, _ *http.Request) { // what has been broadcast since the last request
			now := int64(time.Since(began) / (24 * time.Millisecond))
			_, _ = w.Write(silence(1 + int(now-broadcastUntil.Swap(now))))
		},
		"/whole.mp3": func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "whole.mp3", time.Time{}, bytes.NewReader(silence(soundPieces*framesAPiece)))
		},
		"/list": "#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\nwhole.mp3\n#EXT-X-ENDLIST\n",
	})
}

func TestPlayersWithNoManifestAreTakenToTheirEnd(t *testing.T) {
	const byRequest = `load = (n) => new Promise((done) => {
		const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer", onload: () => done(request.response) });
		request.open("GET", "/piece?n=" + n);
		request.send();
	})`
	const byRange = `load = async (n) =>
		(await fetch("/whole.mp3", { headers: { Range: "bytes=" + n * 38400 + "-" + (n * 38400 + 38399) } })).arrayBuffer()`
	const closes = `watch = () => (player.onplay = () => { player.removeAttribute("src"); player.load() })`
	for name, test := range map[string]struct {
		script         string
		options        Options
		pieces         int
		action, reason string
	}{
		"stated length":        {pieces: soundPieces, action: "loaded to its end"},
		"unknown length":       {script: "length = 0", pieces: soundPieces, action: "asks for nothing after 77 s"},
		"on a timer":           {script: byRequest + "; watch = () => setInterval(fill, 2000)", pieces: soundPieces},
		"in no document":       {script: "player = new Audio(); setTimeout(() => player.play())", pieces: soundPieces},
		"stalled":              {script: "pieces = 3", pieces: 3, reason: "stopped loading at 29 s of 77 s"},
		"refused":              {script: "pieces = 9; length = 0", pieces: 9, reason: "stopped loading at 77 s"},
		"closed":               {script: closes, pieces: 1, reason: "closed a player"},
		"over the limit":       {options: Options{MaxMedia: 100_000}, pieces: 3, reason: "--max-media"},
		"no media":             {options: Options{Media: NoMedia}, pieces: 1},
		"with a manifest":      {script: `await (await fetch("/list")).text()`, pieces: 1},
		"ranges of whole file": {script: byRange, action: "ranges of files"},
		"live": {
			script:  `pieces = -1; length = 0; load = async (n) => (await fetch("/live?" + n)).arrayBuffer()`,
			options: Options{LiveTime: time.Second}, action: "it is live",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := servePlayer(t, test.script)
			test.options.Behaviors = behaviors.Options{Only: []string{"play"}}
			want := archive.Complete
			if test.reason != "" {
				want = archive.Partial
			}
			page := newTestCapturer(t, test.options).capture(t, site.URL("/index.html"), want).Page
			wantText(t, page.Reason, test.reason)
			wantText(t, fmt.Sprint(page.Actions), test.action)
			wantHits(t, site, test.pieces, "/piece")
			if strings.Contains(test.script, "/list") && strings.Contains(fmt.Sprint(page.Actions), "seek") {
				t.Errorf("a player with a manifest was moved: %v", page.Actions)
			}
		})
	}
}

func TestAPlayerThatAWorkerFeedsIsTakenToItsEnd(t *testing.T) {
	t.Parallel()
	site := servePlayer(t, "")
	site.Add(fixture.Files{
		"/worker.html": `<audio></audio><script>
			const player = document.querySelector("audio"), worker = new Worker("feed.js");
			worker.onmessage = ({ data }) => (player.srcObject = data);
			player.ontimeupdate = () => worker.postMessage(player.currentTime)</script>`,
		"/feed.js": `const source = new MediaSource();
			let buffer, next = 0;
			const load = async () => buffer.appendBuffer(await (await fetch("/piece?n=" + next++)).arrayBuffer());
			source.onsourceopen = () => { buffer = source.addSourceBuffer("audio/mpeg"); source.duration = 28.8; load() };
			onmessage = ({ data }) => next < 3 && data + 5 > next * 9.6 && load();
			postMessage(source.handle, [source.handle]);`,
	})
	options := Options{Behaviors: behaviors.Options{Only: []string{"play"}}}
	newTestCapturer(t, options).capture(t, site.URL("/worker.html"), archive.Complete)
	wantHits(t, site, 3, "/piece")
}
