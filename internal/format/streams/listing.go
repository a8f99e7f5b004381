package streams

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxFiles = 100_000
	maxRef   = 16 << 10 // servers refuse longer URLs

	// A count of files does not bound a manifest that repeats itself or has very long URLs, so work
	// is counted too, in bytes handled.
	maxWork     = 160 << 20
	resolveCost = 256
)

// A listing is a Manifest that is being built.
type listing struct {
	Options
	url      *weburl.URL // of the manifest
	manifest Manifest
	seen     map[string]bool
	work     int
	endless  bool // some segments could not be counted

	queries []segmentQuery // of the DASH representation that is being listed
}

// charge counts n more work, and reports whether that is within the limit.
func (l *listing) charge(n int) bool {
	if l.work += n; l.work > maxWork {
		l.manifest.Cut = true
	}
	return !l.manifest.Cut
}

// resolve returns nil for what cannot be fetched, such as data: and skd: URIs.
func (l *listing) resolve(base *weburl.URL, ref string) *weburl.URL {
	if ref == "" || !l.charge(resolveCost+len(base.Host)+len(base.Target)+len(ref)) || len(ref) > maxRef {
		return nil
	}
	u, err := base.Resolve(ref)
	if err != nil {
		return nil
	}
	return u
}

// add appends u to one of the manifest's lists, unless any has it already.
func (l *listing) add(list *[]*weburl.URL, u *weburl.URL) {
	if u == nil {
		return
	}
	switch key := u.String(); {
	case l.seen[key]:
	case len(*list) == maxFiles:
		l.manifest.Cut = true
	default:
		l.seen[key] = true
		*list = append(*list, u)
	}
}

func (l *listing) file(base *weburl.URL, ref string) {
	l.add(&l.manifest.Files, l.resolve(base, ref))
}

// live marks the manifest as one to read again, neither in a busy loop nor so late that segments are missed.
func (l *listing) live(seconds float64) {
	l.manifest.Live = true
	l.manifest.Reload = time.Duration(min(max(seconds, 1), liveWindow/2) * float64(time.Second))
}

// A quality ranks renditions.
type quality struct{ pixels, bandwidth int }

func (q quality) compare(r quality) int {
	return cmp.Or(cmp.Compare(q.pixels, r.pixels), cmp.Compare(q.bandwidth, r.bandwidth))
}

// recordQuality records q if it is the best so far.
func (l *listing) recordQuality(q quality) {
	if m := &l.manifest; q.compare(quality{m.Pixels, m.Bandwidth}) > 0 {
		m.Pixels, m.Bandwidth = q.pixels, q.bandwidth
	}
}

// parseUint reads a number's integer part. Invalid text gives 0.
func parseUint(s string) uint64 {
	s, _, _ = strings.Cut(strings.TrimSpace(s), ".")
	n, err := strconv.ParseUint(s, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

func bitRate(s string) int { return int(min(parseUint(s), 1<<31-1)) }

func area(width, height string) int {
	return int(min(parseUint(width), 1<<15) * min(parseUint(height), 1<<15))
}

// drmSystems names the systems by HLS key format and DASH scheme.
var drmSystems = map[string]string{
	"urn:uuid:edef8ba9-79d6-4ace-a3c8-27dcd51d21ed": "Widevine",
	"com.widevine":       "Widevine",
	"com.widevine.alpha": "Widevine",
	"urn:uuid:9a04f079-9840-4286-ab92-e65be0885f95": "PlayReady",
	"com.microsoft.playready":                       "PlayReady",
	"urn:uuid:94ce86fb-07ff-4f43-adb8-93d2fa968ca2": "FairPlay",
	"com.apple.streamingkeydelivery":                "FairPlay",
	"urn:uuid:e2719d58-a985-b3c9-781a-b030af78d30e": "ClearKey",
	"org.w3.clearkey":                               "ClearKey",
	"urn:mpeg:dash:mp4protection:2011":              unknownDRM,
}

// unknownDRM says how media is encrypted, but not who holds the key.
const unknownDRM = "Common Encryption"

// setDRM records the first DRM system to be named.
func (l *listing) setDRM(scheme string) {
	if m := &l.manifest; m.DRM == "" || m.DRM == unknownDRM {
		m.DRM = cmp.Or(drmSystems[strings.ToLower(scheme)], scheme, unknownDRM)
	}
}
