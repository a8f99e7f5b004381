package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// encodeHLS writes six seconds of video, in 360p, 720p and 1080p, as master.m3u8 in dir.
func encodeHLS(t *testing.T, dir string) {
	t.Helper()
	encode := exec.CommandContext(t.Context(), "ffmpeg", strings.Fields(`-v error -f lavfi -i color=orange:s=1920x1080:r=12:d=6
		-filter_complex split=3[a][b][high];[a]scale=640:360[low];[b]scale=1280:720[mid] -map [low] -map [mid] -map [high]
		-c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 12 -b:v:0 400k -b:v:1 1500k -b:v:2 5000k
		-f hls -hls_time 1 -hls_playlist_type vod -master_pl_name master.m3u8`)...)
	encode.Args = append(encode.Args, "-var_stream_map", "v:0 v:1 v:2", "-hls_segment_filename", "r%v-%d.ts", "r%v.m3u8")
	encode.Dir = dir
	if output, err := encode.CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg: %v\n%s", err, output)
	}
}

func TestAnHLSVideoPlaysToItsEndInReplay(t *testing.T) {
	site := t.TempDir()
	encodeHLS(t, site)
	player := `<video muted></video><script src="hls.min.js"></script><script>
		const hls = new Hls({maxBufferLength: 1, maxMaxBufferLength: 1, startLevel: 0});
		hls.loadSource("master.m3u8");
		hls.attachMedia(document.querySelector("video"));
	</script>`
	if err := os.WriteFile(filepath.Join(site, "index.html"), []byte(player), 0o600); err != nil {
		t.Fatal(err)
	}
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch filepath.Ext(r.URL.Path) {
		case ".js":
			http.ServeFile(w, r, "../node_modules/hls.js/dist/hls.min.js")
			return
		case ".m3u8":
			w.Header().Set("Content-Type", "application/vnd.apple.mpegurl")
		case ".ts":
			w.Header().Set("Content-Type", "video/mp2t")
		}
		http.FileServer(http.Dir(site)).ServeHTTP(w, r)
	}))
	defer origin.Close()
	wacz := captureURL(t, t.TempDir(), origin.URL+"/")
	origin.Close()

	inBothViewers(t, wacz, origin.URL+"/", func(v *viewerTab) {
		v.want(`((video) => video.ended ? [video.videoHeight, Math.round(video.currentTime)] : void video.play())(
		document.querySelector("video"))`, "1080,6")
	})
}
