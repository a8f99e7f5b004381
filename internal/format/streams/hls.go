package streams

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A playlist is an HLS playlist (RFC 8216) being read.
type playlist struct {
	*listing
	base       *weburl.URL
	variants   []variant
	alternates []alternate

	pending    *variant // waits for its URI line
	gap, ended bool
	target     uint64 // the longest segment, in seconds
	previous   string // the last segment's line
}

type variant struct {
	rendition
	url              *weburl.URL
	audio, subtitles group
}

type group struct{ kind, id string }

// An alternate is any playlist that is not a variant's.
type alternate struct {
	group
	url *weburl.URL
}

func readHLS(l *listing, text string, base *weburl.URL) error {
	if !strings.Contains(text, "#EXT-X-") {
		return ErrNoManifest
	}
	p := playlist{listing: l, base: base}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "#EXT-X-"):
			name, value, _ := strings.Cut(line[len("#EXT-X-"):], ":")
			p.tag(name, value)
		case line != "" && line[0] != '#':
			p.uri(line)
		}
	}
	if l.manifest.Master {
		p.choose()
	} else if !p.ended {
		l.live(float64(cmp.Or(p.target, 5)))
	}
	return nil
}

func (p *playlist) tag(name, value string) {
	switch name {
	case "ENDLIST":
		p.ended = true
	case "PLAYLIST-TYPE":
		p.ended = p.ended || strings.TrimSpace(value) == "VOD"
	case "TARGETDURATION":
		p.target = parseUint(value)
	case "GAP":
		p.gap = true
	case "DEFINE":
		p.define(attributes(value))
	case "KEY", "SESSION-KEY":
		p.key(attributes(value))
	case "MAP", "SESSION-DATA":
		p.file(p.base, p.expand(attributes(value)["URI"]))
	case "STREAM-INF":
		a := attributes(value)
		width, height, _ := strings.Cut(a["RESOLUTION"], "x")
		p.manifest.Master = true
		p.pending = &variant{
			rendition: newRendition(quality{area(width, height), bitRate(a["BANDWIDTH"])}, p.expand(a["CODECS"])),
			audio:     group{"AUDIO", p.expand(a["AUDIO"])},
			subtitles: group{"SUBTITLES", p.expand(a["SUBTITLES"])},
		}
	case "MEDIA", "I-FRAME-STREAM-INF", "IMAGE-STREAM-INF":
		a := attributes(value)
		if u := p.resolve(p.base, p.expand(a["URI"])); u != nil {
			p.manifest.Master = true
			p.alternates = append(p.alternates, alternate{group{a["TYPE"], p.expand(a["GROUP-ID"])}, u})
		}
	}
}

func (p *playlist) uri(line string) {
	switch v := p.pending; {
	case v != nil:
		if v.url = p.resolve(p.base, p.expand(line)); v.url != nil {
			p.variants = append(p.variants, *v)
		}
	case !p.onlyLimits && !p.gap && line != p.previous: // byte ranges name one file over and over
		p.previous = line
		p.file(p.base, p.expand(line))
	}
	p.pending, p.gap = nil, false
}

// key lists a plain key. A DRM system's URI is a licence server's, and is left alone.
func (p *playlist) key(a map[string]string) {
	switch format, uri := p.expand(a["KEYFORMAT"]), p.expand(a["URI"]); {
	case a["METHOD"] == "NONE":
	case format != "" && !strings.EqualFold(format, "identity"):
		p.setDRM(format)
	case strings.HasPrefix(strings.ToLower(uri), "skd:"):
		p.setDRM("com.apple.streamingkeydelivery")
	default:
		p.file(p.base, uri)
	}
}

// choose sorts a multivariant playlist's URLs into Playlists and Others.
func (p *playlist) choose() {
	m := &p.manifest
	wanted := map[group]bool{}
	if len(p.variants) > 0 {
		best := slices.MaxFunc(p.variants, func(a, b variant) int { return compareRenditions(a.rendition, b.rendition) })
		replayed := p.replayedVariant(best)
		p.recordQuality(best.quality)
		m.RareCodec = replayed.rareCodec()
		for _, v := range []variant{replayed, best} {
			p.add(&m.Playlists, v.url)
			wanted[v.audio], wanted[v.subtitles] = true, true
		}
	}
	for _, a := range p.alternates {
		if wanted[a.group] {
			p.add(&m.Playlists, a.url)
		}
	}
	rest := &m.Others
	if p.All || len(p.variants) == 0 {
		rest = &m.Playlists
	}
	for _, v := range p.variants {
		p.add(rest, v.url)
	}
	for _, a := range p.alternates {
		p.add(rest, a.url)
	}
}

// replayedVariant returns the one that ReplayWeb.page keeps or, if it keeps all, the best.
func (p *playlist) replayedVariant(best variant) variant {
	var renditions []rendition
	for _, v := range p.variants {
		renditions = append(renditions, v.rendition)
	}
	p.chooseLimits([][]rendition{renditions}, keptVariant)
	if kept := keptVariant(renditions, p.manifest.limits); kept >= 0 {
		return p.variants[kept]
	}
	return best
}

func (p *playlist) define(a map[string]string) {
	name, value, ok := a["NAME"], a["VALUE"], true
	if !p.charge(resolveCost + len(p.base.Target)) {
		return
	}
	if imported := a["IMPORT"]; imported != "" {
		name = imported
		value, ok = p.Variables[name]
	} else if param := a["QUERYPARAM"]; param != "" {
		// Only percent signs are decoded: a plus stays one.
		query, _ := url.ParseQuery(strings.NewReplacer("+", "%2B", ";", "%3B").Replace(p.base.Query()))
		name, value, ok = param, query.Get(param), query.Has(param)
	}
	if name == "" || !ok {
		return
	}
	if p.manifest.Variables == nil {
		p.manifest.Variables = map[string]string{}
	}
	p.manifest.Variables[name] = value
}

// expand replaces each {$name}. With an undefined one, no player would ask for the result: it is "".
func (p *playlist) expand(s string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(s, "{$")
		name, after, found := strings.Cut(rest, "}")
		if !found {
			return out.String() + s
		}
		value, ok := p.manifest.Variables[name]
		if !ok || !p.charge(len(value)) || out.Len() > maxRef {
			return ""
		}
		out.WriteString(before)
		out.WriteString(value)
		s = after
	}
}

// attributes reads NAME=value,NAME="quoted, value".
func attributes(s string) map[string]string {
	const most = 64 // no tag has half as many
	a := map[string]string{}
	for s != "" && len(a) < most {
		name, rest, _ := strings.Cut(s, "=")
		name = name[strings.LastIndexByte(name, ',')+1:]
		end := ","
		rest, quoted := strings.CutPrefix(strings.TrimSpace(rest), `"`)
		if quoted {
			end = `"`
		}
		var value string
		value, s, _ = strings.Cut(rest, end)
		a[strings.ToUpper(strings.TrimSpace(name))] = strings.TrimSpace(value)
	}
	return a
}
