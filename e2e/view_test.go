package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

const oldSite = "http://old.test/"

// packSite writes files into a WARC as another tool might, and packs that as a WACZ.
// Each is given as its name, its type and its content.
func packSite(t *testing.T, files ...[3]string) string {
	t.Helper()
	var records strings.Builder
	for _, f := range files {
		block := fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Type: %s\r\n\r\n%s", f[1], f[2])
		fmt.Fprintf(&records, "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <%s>\r\nWARC-Date: 2009-01-01T00:00:00Z\r\n", oldSite+f[0])
		fmt.Fprintf(&records, "Content-Length: %d\r\n\r\n%s\r\n\r\n", len(block), block)
	}
	warc := filepath.Join(t.TempDir(), "old.warc")
	if err := os.WriteFile(warc, []byte(records.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := archive.ExportAll(t.Context(), []string{warc}, warc+".wacz", archive.ReadOptions{}); err != nil {
		t.Fatal(err)
	}
	return warc + ".wacz"
}

// outputOf returns the file that a command writes, whose path is to follow the arguments.
func outputOf(t *testing.T, name, command string) string {
	t.Helper()
	path, args := filepath.Join(t.TempDir(), name), strings.Fields(command)
	if output, err := exec.CommandContext(t.Context(), args[0], append(args[1:], path)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", args[0], err, output)
	}
	return contentOf(t, path)
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAReplayedPageCannotReachALiveServer(t *testing.T) {
	var requests, connections atomic.Int32
	live := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/control" && r.URL.Path != "/favicon.ico" {
			t.Errorf("the live server was asked for %s", r.URL)
		}
	}))
	live.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	live.Start()
	defer live.Close()
	page := strings.ReplaceAll(contentOf(t, "testdata/zombies.html"), "LIVE", live.URL)
	wacz := packSite(t, [3]string{"", "text/html", page},
		[3]string{"refresh.html", "text/html", `<meta http-equiv="refresh" content="0; url=` + live.URL + `/refresh">`},
		[3]string{"worker.js", "text/javascript", `fetch("` + live.URL + `/worker").finally(() => postMessage("done"))`})

	v := openViewer(t, wacz, oldSite, live.Listener.Addr().String())
	v.want(`window.tried`, "all")
	v.want(`document.getElementById("refresh").contentWindow.location.pathname.endsWith("/refresh")`, "true")
	if n := connections.Load(); n > 0 {
		t.Errorf("the live server had connections (%d changes of state)", n)
	}
	// It was the viewer that blocked them, not this Chrome.
	if err := chromedp.Do(v.tab, chromedp.Navigate(live.URL+"/control")); err != nil || requests.Load() == 0 {
		t.Errorf("Chrome itself cannot reach the live server: %v", err)
	}
}

func TestFlashAndVideoPlayInTheViewer(t *testing.T) {
	wacz := packSite(t,
		[3]string{"", "text/html", `<embed src="movie.swf" flashvars="n=1" width=400 height=300><video src="clip.mp4" muted autoplay></video>`},
		[3]string{"movie.swf", "application/x-shockwave-flash", outputOf(t, "movie.swf", "haxe -cp ../capture/testdata -main Movie -swf")},
		[3]string{"start1.png", "image/png", string(fixture.PNG("start"))},
		[3]string{"clip.mp4", "video/mp4", outputOf(t, "clip.mp4", "ffmpeg -v error -f lavfi -i color=orange:s=64x48:d=1 -pix_fmt yuv420p")})
	v := openViewer(t, wacz, oldSite)
	v.want(`((video) => [video.ended, video.videoWidth])(document.querySelector("video"))`, "true,64")
	// Only a running movie asks for this image.
	v.want(`window.performance.getEntriesByType("resource").find((e) => e.name.endsWith("/start1.png")).responseStatus`, "200")
	// A canvas can be read only in the frame that draws it. The movie's buttons are #c60.
	v.want(`new Promise((done) => window.requestAnimationFrame(() => {
		const copy = new OffscreenCanvas(400, 300).getContext("2d");
		copy.drawImage(document.querySelector("ruffle-embed").shadowRoot.querySelector("canvas"), 0, 0);
		done(new Uint32Array(copy.getImageData(0, 0, 400, 300).data.buffer).includes(0xff0066cc));
	}))`, "true")
}
