package streams

import (
	"cmp"
	"slices"
	"strings"
)

// These are the starts of codec names (RFC 6381). The rare ones play only on some systems, or in no browser.
var (
	commonVideo = []string{"avc1", "avc3", "vp8", "vp08", "vp9", "vp09", "av01"}
	rareVideo   = []string{"hvc1", "hev1", "lhv1", "lhe1", "dvh1", "dvhe", "dva1", "dvav", "dav1", "vvc1", "vvi1", "evc1", "mp4v", "vc-1"}
	rareAudio   = []string{"ac-3", "ec-3", "ac-4", "mp4a.a5", "mp4a.a6", "mp4a.40.42", "dts", "mha", "mhm", "mlpa", "alac"}
)

// A rendition is what a manifest says of one variant or representation.
type rendition struct {
	quality
	hasVideo             bool
	rareVideo, rareAudio string // its codecs that many browsers do not play
}

func newRendition(q quality, codecs string) rendition {
	r := rendition{quality: q, rareVideo: findCodec(codecs, rareVideo), rareAudio: findCodec(codecs, rareAudio)}
	r.hasVideo = q.pixels > 0 || r.rareVideo != "" || findCodec(codecs, commonVideo) != ""
	return r
}

// findCodec returns the first of names with which one of the codecs starts, or "".
func findCodec(codecs string, names []string) string {
	const longest = 200 // no real list is half as long
	for codec := range strings.SplitSeq(strings.ToLower(codecs[:min(len(codecs), longest)]), ",") {
		codec = strings.TrimSpace(codec)
		if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(codec, name) }); i >= 0 {
			return names[i]
		}
	}
	return ""
}

func (r rendition) rareCodec() string { return cmp.Or(r.rareVideo, r.rareAudio) }

// playability ranks renditions by what a reader gets of them: a picture counts most, then its codec, then the sound's.
func (r rendition) playability() (rank int) {
	if r.hasVideo {
		rank += 4
	}
	if r.rareVideo == "" {
		rank += 2
	}
	if r.rareAudio == "" {
		rank++
	}
	return rank
}

func compareRenditions(a, b rendition) int {
	return cmp.Or(cmp.Compare(a.playability(), b.playability()), a.compare(b.quality))
}
