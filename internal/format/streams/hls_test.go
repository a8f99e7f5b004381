package streams

import (
	"fmt"
	"strings"
	"testing"
)

// hls makes a playlist of lines, in which a leading "-" stands for "#EXT-X-".
func hls(lines ...string) string {
	return strings.ReplaceAll("#EXTM3U\n"+strings.Join(lines, "\n"), "\n-", "\n#EXT-X-")
}

// stream makes the tag of a square variant.
func stream(side int, codecs string) string {
	return fmt.Sprintf(`-STREAM-INF:BANDWIDTH=1,RESOLUTION=%dx%d,CODECS=%q`, side, side, codecs)
}

var master = hls(
	`-MEDIA:TYPE=AUDIO,GROUP-ID="hi",NAME="English, URI=x",URI="en"`, `-MEDIA:TYPE=AUDIO,GROUP-ID="hi",URI="de"`,
	`-MEDIA:TYPE=AUDIO,GROUP-ID="lo",URI="lo"`, `-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",URI="subs"`,
	`-STREAM-INF:BANDWIDTH=9,RESOLUTION=2x2,AUDIO="lo"`, "small",
	`-STREAM-INF:CODECS="a,b", BANDWIDTH=5,AVERAGE-BANDWIDTH=4,RESOLUTION=4x4,AUDIO="hi",SUBTITLES="s"`, "", "large",
	`-I-FRAME-STREAM-INF:BANDWIDTH=1,RESOLUTION=9x9,URI="frames"`, `-SESSION-KEY:METHOD=AES-128,URI="key"`)

var hlsExamples = []example{
	{"best", master, Options{}, "key playlists=[large en de subs] others=[small lo frames] best=16@5"},
	{"all", master, Options{All: true}, "key playlists=[large en de subs small lo frames] others=[] best=16@5"},
	{"replay keeps the first of a tie", hls("-STREAM-INF:BANDWIDTH=1,RESOLUTION=2x2", "a", "-STREAM-INF:BANDWIDTH=2,RESOLUTION=2x2", "b",
		"-STREAM-INF:BANDWIDTH=3,RESOLUTION=2x2", "c"), Options{}, "playlists=[a c] others=[b] best=4@3"},
	{"no resolution", hls("-STREAM-INF:BANDWIDTH=2", "a", "-STREAM-INF:BANDWIDTH=1", "b", "-STREAM-INF:BANDWIDTH=3", "c"),
		Options{}, "playlists=[a c] others=[b] best=0@3"},
	{"no bandwidth", hls("-STREAM-INF:RESOLUTION=4x4", "a", "-STREAM-INF:BANDWIDTH=1,RESOLUTION=2x2", "b"),
		Options{}, "playlists=[b a] others=[] best=16@0"},
	{"a rare video codec", hls(stream(2, "hvc1.2.4.L123,mp4a.40.2"), "hevc", stream(2, "avc1.64001f,mp4a.40.2"), "avc"),
		Options{}, "playlists=[hevc avc] others=[] best=4@1 rare=hvc1"},
	{"a larger variant in a rare codec", hls(stream(4, "hev1"), "large", stream(3, "avc1"), "avc", stream(3, "hev1"), "hevc"),
		Options{}, "playlists=[avc] others=[large hevc] best=9@1 limits={9 2147483647}"},
	{"replay goes down to a common codec", hls(stream(4, "hvc1"), "hevc", stream(4, "avc1"), "large", stream(2, "avc1"), "small"),
		Options{}, "playlists=[small large] others=[hevc] best=16@1 limits={4 2147483647}"},
	{"a rare audio codec", hls(stream(2, "avc1, mp4a.40.2"), "aac", `-STREAM-INF:BANDWIDTH=9,RESOLUTION=2x2,CODECS="avc1, EC-3"`, "dolby"),
		Options{}, "playlists=[aac] others=[dolby] best=4@1"},
	{"a picture in any codec", hls(`-STREAM-INF:BANDWIDTH=1,CODECS="mp4a.40.2"`, "sound", stream(2, "dvh1.05.06,mp4a.40.2"), "film"),
		Options{}, "playlists=[film] others=[sound] best=4@1 rare=dvh1"},
	{"segments", "\ufeff" + strings.ReplaceAll(hls(`-KEY:METHOD=AES-128,URI="k"`, `-MAP:URI="init",BYTERANGE="9@0"`, "#EXTINF:4,", " a ",
		"-BYTERANGE:9@9", "a", "-GAP", "#EXTINF:4,", "lost", "-NEW:x", "-KEY:METHOD=NONE", `-KEY:METHOD=AES-128,URI="data:,k"`,
		"//b.test/b", "-ENDLIST"), "\n", "\r\n"), Options{}, "k init a https://b.test/b"},
	{"live", hls("-TARGETDURATION:6", "a", `-PART:URI="p"`, `-PRELOAD-HINT:TYPE=PART,URI="q"`), Options{}, "a live=6s"},
	{"VOD with no end tag", hls("-PLAYLIST-TYPE:VOD", "a"), Options{}, "a"},
	{"FairPlay", hls(`-KEY:METHOD=SAMPLE-AES,URI="skd://k"`, "a", "-ENDLIST"), Options{}, "a drm=FairPlay"},
	{"licence server", hls(`-KEY:METHOD=SAMPLE-AES,KEYFORMAT="x.drm",URI="licence"`, "-ENDLIST"), Options{}, "drm=x.drm"},
	{"variables", hls(`-DEFINE:NAME="n",VALUE="1"`, `-DEFINE:IMPORT="i"`, `-DEFINE:QUERYPARAM="token"`, `-MAP:URI="{$n}"`,
		"{$i}?{$token}", "{$unknown}", "-ENDLIST"), Options{Variables: map[string]string{"i": "2"}}, "1 2?a+b! map[i:2 n:1 token:a+b!]"},
}

func TestHLS(t *testing.T) { check(t, hlsExamples) }
