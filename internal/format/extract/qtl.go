package extract

import "io"

// readQTL reads a QuickTime media link: an embed element in a file of its own.
func readQTL(text io.Reader, p player) {
	m := newMetafile(p)
	p.eachElement(text, func(t *tag) {
		m.add(t.get("src"))
		m.add(quickTimeURL(t.get("qtnext")))
		m.entries.addClickTarget(quickTimeURL(t.get("href")), p.base)
	}, nil)
}
