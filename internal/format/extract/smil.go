package extract

import "io"

// readSMIL reads a presentation for RealPlayer, QuickTime or a Flash video player.
func readSMIL(text io.Reader, p player) {
	m := newMetafile(p)
	p.eachElement(text, func(t *tag) {
		switch t.name {
		case "meta":
			m.setBase(t.get("base")) // as Flash's players wrote it
			if t.get("name") == "base" {
				m.setBase(t.get("content"))
			}
		case "ref", "audio", "video", "img", "animation", "text", "textstream":
			m.add(t.get("src"))
		case "a", "anchor", "area":
			m.entries.add(t.get("href"), Link)
		}
	}, nil)
}
