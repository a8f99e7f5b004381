package capture_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
)

func playlist(name string, from, to int, end string) string {
	text := fmt.Sprintf("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:%d\n", from)
	for n := from; n <= to; n++ {
		text += fmt.Sprintf("#EXTINF:1,\n%s%d.png\n", name, n) // the fixture makes up any PNG
	}
	return text + end
}

const twoCodecs = `#EXTM3U
#EXT-X-STREAM-INF:BANDWIDTH=9,RESOLUTION=1920x1080,CODECS="hvc1.1.6.L120.90"
high.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=1,RESOLUTION=640x360,CODECS="avc1.42c01e"
low.m3u8
`

func TestStreamsAndPyramidsAreFetchedOut(t *testing.T) {
	const ended = "#EXT-X-ENDLIST\n"
	for name, test := range map[string]struct {
		options      capture.Options
		page         string
		want, unused []string
		reason       string
	}{
		"best": {page: `<video src=master.m3u8>`, want: []string{"/high1.png", "/high40.png", "/low.m3u8"},
			unused: []string{"/low1.png"}},
		"common codec": {page: `<video src=codecs.m3u8>`, want: []string{"/low3.png"}, unused: []string{"/high1.png"}},
		"all": {page: `<video src=master.m3u8>`, options: capture.Options{Media: capture.AllMedia},
			want: []string{"/high40.png", "/low3.png"}},
		"none": {page: `<video src=master.m3u8>`, options: capture.Options{Media: capture.NoMedia},
			unused: []string{"/master.m3u8"}},
		"limit": {page: `<video src=master.m3u8>`, options: capture.Options{MaxMedia: 2000},
			unused: []string{"/high40.png"}, reason: "--max-media"},
		"live": {page: `<video src=live.m3u8>`, options: capture.Options{LiveTime: 4 * time.Second},
			want: []string{"/live1.png", "/live3.png"}},
		"drm":                    {page: `<video src=drm.m3u8>`, unused: []string{"/locked1.png"}, reason: "DRM"},
		"hole":                   {page: `<video src=holed.m3u8>`, reason: "gone.ts is missing"},
		"no film":                {page: `<video src=gone.mp4>`, reason: "gone.mp4 is missing"},
		"one dead source of two": {page: `<video><source src=gone.webm><source src=low.m3u8></video>`, want: []string{"/low3.png"}},
		"a player's token": {
			page: `<script>fetch("token.m3u8", {headers: {"X-Token": "t"}})</script>`, options: capture.Options{Mode: capture.Browser},
			want: []string{"/guarded.ts"},
		},
		"pyramid": {
			page: `<script>fetch("map.dzi")</script>`, options: capture.Options{Mode: capture.Browser},
			want: []string{"/map_files/0/0_0.png", "/map_files/10/2_1.png"},
		},
		"tile limit": {page: `<script>fetch("map.dzi")</script>`, options: capture.Options{Mode: capture.Browser, MaxTiles: 3},
			reason: "--max-tiles"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var edge atomic.Int64
			site := fixture.Serve(t, fixture.Files{
				"/index.html": test.page,
				"/master.m3u8": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1,RESOLUTION=640x360\nlow.m3u8\n" +
					"#EXT-X-STREAM-INF:BANDWIDTH=9,RESOLUTION=1920x1080\nhigh.m3u8\n",
				"/codecs.m3u8": twoCodecs,
				"/low.m3u8":    playlist("low", 1, 3, ended), "/high.m3u8": playlist("high", 1, 40, ended),
				"/holed.m3u8": playlist("holed", 1, 1, "#EXTINF:1,\ngone.ts\n"+ended),
				"/token.m3u8": playlist("", 1, 0, "#EXTINF:1,\nguarded.ts\n"+ended),
				"/drm.m3u8": strings.Replace(playlist("locked", 1, 1, ended), "#EXTINF",
					"#EXT-X-KEY:METHOD=SAMPLE-AES,URI=\"skd://k\",KEYFORMAT=\"com.apple.streamingkeydelivery\"\n#EXTINF", 1),
				"/live.m3u8": func(w http.ResponseWriter, _ *http.Request) {
					n := int(edge.Add(1))
					fmt.Fprint(w, playlist("live", n, n, ""))
				},
				"/guarded.ts": func(w http.ResponseWriter, r *http.Request) {
					if r.Header.Get("X-Token") != "t" {
						w.WriteHeader(http.StatusForbidden)
					}
					fmt.Fprint(w, "film")
				},
				"/map.dzi": `<Image xmlns="http://schemas.microsoft.com/deepzoom/2008" TileSize="256" Overlap="1" Format="png">` +
					`<Size Width="700" Height="400"/></Image>`,
			})
			test.options.AllowPrivate = true
			if test.options.Mode == "" {
				test.options.Mode = capture.Classic
			}
			c, err := capture.Open(t.Context(), t.TempDir(), test.options)
			if err != nil {
				t.Fatal(err)
			}
			defer c.Close()
			result, err := c.Capture(t.Context(), capture.Request{URL: site.URL("/index.html")})
			if err != nil {
				t.Fatal(err)
			}
			fixture.Open(t, c.Collection().Dir()).WantWhole(t, site.URLs(test.want...)...)
			for _, path := range test.unused {
				if site.Hits(path) > 0 {
					t.Errorf("%s was fetched", path)
				}
			}
			if page := result.Page; !strings.Contains(page.Reason, test.reason) || (page.Outcome == archive.Complete) != (test.reason == "") {
				t.Errorf("%s: %q, want %q", page.Outcome, page.Reason, test.reason)
			}
		})
	}
}

func TestAManifestsRecordKeepsReplayToACommonCodec(t *testing.T) {
	site := fixture.Serve(t, fixture.Files{"/codecs.m3u8": twoCodecs})
	dir := t.TempDir()
	c, err := capture.Open(t.Context(), dir, capture.Options{Mode: capture.Classic, AllowPrivate: true})
	if err != nil {
		t.Fatal(err)
	}
	_, err = c.Capture(t.Context(), capture.Request{URL: site.URL("/codecs.m3u8")})
	if err = errors.Join(err, c.Close()); err != nil {
		t.Fatal(err)
	}
	records := fmt.Sprintf("%s", fixture.Open(t, dir).Records("response", site.URL("/codecs.m3u8")))
	if want := `"adaptive_max_resolution":230400`; !strings.Contains(records, want) {
		t.Errorf("%s is not in %s", want, records)
	}
}
