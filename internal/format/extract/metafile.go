package extract

import "strings"

// A metafile is a short list that sends a media player on to the real files.
// Unlike a movie's, its entries are relative to itself.
type metafile struct {
	player  player
	entries resolver
	server  string // a base that is not of the web, such as rtsp://host/
}

func newMetafile(p player) *metafile {
	m := &metafile{player: p, entries: p.resolver}
	m.entries.base = p.fallbackBase
	return m
}

func (m *metafile) add(entry string) {
	entry = strings.Trim(entry, asciiSpace)
	if m.server != "" && entry != "" && !strings.Contains(entry, "://") {
		entry = m.server + "/" + strings.TrimPrefix(entry, "/")
	}
	m.entries.addRef(entry, Ref{Kind: Plugin, Base: m.player.base})
}

func (m *metafile) setBase(value string) {
	if value == "" || !m.entries.chargeURL(value) {
		return
	}
	if base, err := m.entries.base.Resolve(value); err == nil {
		m.entries.base, m.server = base, ""
	} else if len(value) <= 1<<10 {
		m.server = strings.TrimSuffix(value, "/")
	}
}
