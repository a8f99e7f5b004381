package streams

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line is parsed later
	os.Exit(m.Run())
}

var (
	base, _ = weburl.Parse("https://a.test/v/main?token=a+b%21")
	now     = time.Date(2024, 1, 1, 1, 0, 5, 0, time.UTC)
)

type example struct {
	name, text string
	options    Options
	want       string // as describe gives it
}

func names(urls []*weburl.URL) (out []string) {
	for _, u := range urls {
		out = append(out, strings.TrimPrefix(u.String(), "https://a.test/v/"))
	}
	return out
}

// describe gives the files, then each other field that is set.
func describe(m *Manifest) string {
	words := names(m.Files)
	say := func(set bool, format string, args ...any) {
		if set {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	say(m.Master, "playlists=%v others=%v", names(m.Playlists), names(m.Others))
	say(m.Pixels+m.Bandwidth > 0, "best=%d@%d", m.Pixels, m.Bandwidth)
	say(m.Live, "live=%v", m.Reload)
	say(m.DRM != "", "drm=%s", m.DRM)
	say(m.RareCodec != "", "rare=%s", m.RareCodec)
	say(m.limits != NoReplayLimits, "limits=%v", m.limits)
	say(m.Variables != nil, "%v", m.Variables)
	say(m.Cut, "cut")
	say(m.Uncut, "uncut")
	return strings.Join(words, " ")
}

func check(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			m, err := Read(strings.NewReader(e.text), base, e.options)
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(m); got != e.want {
				t.Errorf("\n got %s\nwant %s", got, e.want)
			}
		})
	}
}

func TestSuspect(t *testing.T) {
	for _, c := range []struct {
		ref, mediaType string
		want           bool
	}{
		{"a.M3U8?x=1", "text/plain", true}, {"a.m3u", "", true}, {"a.mpd", "", true},
		{"a", "Application/X-MpegURL; charset=utf-8", true}, {"a", "application/dash+xml", true},
		{"a.ts?from=a.m3u8", "video/mp2t", false},
	} {
		if u, _ := base.Resolve(c.ref); Suspect(u, c.mediaType) != c.want {
			t.Errorf("Suspect(%q, %q) is not %v", c.ref, c.mediaType, c.want)
		}
	}
}

func TestIs(t *testing.T) {
	for start, want := range map[string]bool{
		"\ufeff\r\n#EXTM3U": true, "\xff\xfe<\x00M\x00P\x00D\x00 \x00": true, "<d:MPD\n": true,
		"<?xml version='1.0'?>\n<!-- <a> --><MPD>": true, "<?xml version='1.0'?><!-- a long licence": true,
		"": false, "<MPDX>": false, "<html><MPD>": false, "<!-- a page": false, "song.mp3": false,
	} {
		if Is([]byte(start)) != want {
			t.Errorf("Is(%q) is not %v", start, want)
		}
	}
}

func TestReadFails(t *testing.T) {
	for text, foreign := range map[string]bool{
		"": true, "#EXTM3U\n#EXTINF:9,Song\na.mp3": true, "<?xml version='1.0'?><!-- ": true, "<html>": true,
		"<MPD><Period>": false, "#EXTM3U\n#EXT-X-ENDLIST" + strings.Repeat(" ", MaxManifest): false,
	} {
		if _, err := Read(strings.NewReader(text), base, Options{}); err == nil || errors.Is(err, ErrNoManifest) != foreign {
			t.Errorf("%.30q: %v", text, err)
		}
	}
	if _, err := Read(iotest.ErrReader(io.ErrClosedPipe), base, Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed read gave %v", err)
	}
}

func TestBounds(t *testing.T) {
	const forever = `<SegmentTimeline><S d="1" r="9000000000000000000"/></SegmentTimeline>`
	for name, c := range map[string]struct {
		text string
		most int
	}{
		"many":      {mpd("", "", `<SegmentTemplate media="$Time$">`+forever+`</SegmentTemplate>`), maxFiles},
		"all alike": {mpd("", "", `<SegmentTemplate media="a#$Time$">`+forever+`</SegmentTemplate>`), 1},
		"long":      {mpd("", "", `<SegmentTemplate media="`+strings.Repeat("a", 16000)+`$Time$">`+forever+`</SegmentTemplate>`), 6000},
		"variables": {"#EXTM3U\n#EXT-X-DEFINE:NAME=a,VALUE=" + strings.Repeat("a", 1<<20) + strings.Repeat("\n{$a}{$a}\n{$a}", 1000), 0},
	} {
		m, err := Read(strings.NewReader(c.text), base, Options{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !m.Cut || len(m.Files) > c.most || len(m.Files) < c.most/2 {
			t.Errorf("%s: %d files, cut is %v", name, len(m.Files), m.Cut)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range slices.Concat(hlsExamples, dashExamples) {
		f.Add(e.text, e.options.All)
	}
	f.Fuzz(consistent)
}

func TestDamagedManifests(t *testing.T) {
	for _, e := range slices.Concat(hlsExamples, dashExamples) {
		for i := range len(e.text) {
			consistent(t, e.text[:i]+e.text[i+1:], e.options.All)
		}
	}
}

// consistent checks what must hold for any input.
func consistent(t *testing.T, text string, all bool) {
	m, err := Read(strings.NewReader(text), base, Options{All: all, Now: now})
	if err != nil {
		return
	}
	urls := names(slices.Concat(m.Files, m.Playlists, m.Others))
	slices.Sort(urls)
	if n := len(urls); len(slices.Compact(urls)) != n {
		t.Error("a URL is listed twice")
	}
	if limits := ReadReplayLimits(strings.NewReader(text), base); limits != m.limits {
		t.Errorf("the renditions are listed for %v, but the record would say %v", m.limits, limits)
	}
	if !Is([]byte(text)) || len(m.Files) > maxFiles || m.Live != (m.Reload >= time.Second) || all && m.Others != nil {
		t.Errorf("inconsistent: %.500s", describe(m))
	}
}
