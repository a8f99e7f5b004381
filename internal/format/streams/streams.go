// Package streams reads HLS playlists and DASH manifests, and lists what must be fetched for
// them to play. It is as lenient as players are, and never touches the network.
package streams

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/format/xmlscan"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// MaxManifest is the size in bytes of the largest manifest that Read accepts.
const MaxManifest = 32 << 20

// ErrNoManifest reports a body that is neither HLS nor DASH, such as a plain .m3u list of songs.
var ErrNoManifest = errors.New("not an HLS or DASH manifest")

// Options control Read.
type Options struct {
	All       bool              // every rendition, not just the best
	Now       time.Time         // places the live edge of a dynamic MPD
	Variables map[string]string // the multivariant playlist's, for its media playlists

	onlyLimits bool // no files are wanted
}

// A Manifest is what a playlist or MPD refers to. Each URL is listed once.
type Manifest struct {
	Playlists []*weburl.URL // manifests to fetch and read in turn
	Others    []*weburl.URL // playlists that a player may load, but whose segments are not wanted
	Files     []*weburl.URL // keys and segments in playing order; a byte range stands for its file

	Master bool          // an HLS multivariant playlist
	Live   bool          // it has no end yet
	Reload time.Duration // when to read a live manifest again
	DRM    string        // the system that demands a licence; plain AES-128 is none

	RareCodec string // one that many browsers do not play, if the HLS variant that ReplayWeb.page keeps has it

	Pixels, Bandwidth int               // of the best rendition
	Variables         map[string]string // from EXT-X-DEFINE

	Cut   bool // it lists too much, and the rest is left out
	Uncut bool // an MPD in which ReplayWeb.page leaves every rendition, so a player may ask for any

	limits ReplayLimits
}

// Suspect reports whether a response's name or media type makes its body worth checking.
func Suspect(u *weburl.URL, mediaType string) bool {
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	mediaType = strings.TrimSpace(mediaType)
	ext := u.Ext()
	return ext == ".m3u8" || ext == ".m3u" || ext == ".mpd" || strings.HasSuffix(mediaType, "mpegurl") ||
		mediaType == "application/dash+xml" || mediaType == "video/vnd.mpeg.dash.mpd"
}

// Is reports whether a body's first bytes, of which 512 suffice, begin a playlist or an MPD.
// XML whose opening comment is longer passes too, and Read then decides.
func Is(start []byte) bool {
	text := xmlscan.Trim(start)
	if isHLS(text) {
		return true
	}
	declared := bytes.HasPrefix(text, []byte("<?xml"))
	for {
		var end string
		switch {
		case bytes.HasPrefix(text, []byte("<!--")):
			end = "-->"
		case bytes.HasPrefix(text, []byte("<?")), bytes.HasPrefix(text, []byte("<!")):
			end = ">"
		default:
			return mpdStart.Match(text)
		}
		_, rest, closed := bytes.Cut(text, []byte(end))
		if !closed {
			return declared && end == "-->"
		}
		text = bytes.TrimSpace(rest)
	}
}

var mpdStart = regexp.MustCompile(`^<([\w.-]+:)?MPD([\s/>]|$)`)

func isHLS(text []byte) bool { return bytes.HasPrefix(text, []byte("#EXTM3U")) }

// Read reads the manifest that was served from base, the URL after any redirects.
//
// Unless o.All is set it takes the best rendition, by how widely its codecs play, then resolution and then bandwidth.
// It also takes the one that ReplayWeb.page keeps under the limits of ReadReplayLimits, where that is another.
func Read(r io.Reader, base *weburl.URL, o Options) (*Manifest, error) {
	body, err := io.ReadAll(io.LimitReader(r, MaxManifest+1))
	if err != nil {
		return nil, fmt.Errorf("reading a manifest: %w", err)
	}
	if len(body) > MaxManifest {
		return nil, fmt.Errorf("the manifest is over %d MiB", MaxManifest>>20)
	}
	l := &listing{Options: o, url: base, manifest: Manifest{limits: NoReplayLimits}, seen: map[string]bool{}}
	switch text := xmlscan.Trim(body); {
	case isHLS(text):
		err = readHLS(l, string(text), base)
	case Is(text):
		err = readDASH(l, text, base)
	default:
		err = ErrNoManifest
	}
	if err != nil {
		return nil, err
	}
	return &l.manifest, nil
}
