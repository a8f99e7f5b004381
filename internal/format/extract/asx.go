package extract

import (
	"io"
	"strings"
)

// readASX reads Windows Media's metafile, which only looks like XML.
func readASX(text io.Reader, p player) {
	m := newMetafile(p)
	p.eachElement(text, func(t *tag) {
		href := t.get("href")
		if bare := strings.TrimSuffix(href, "/"); isLoadable(extensionOf(bare)) {
			href = bare // from <ref href=a.wmv/>
		}
		switch t.name {
		case "base":
			m.setBase(href)
		case "ref", "entryref", "banner", "logo":
			m.add(href)
		case "moreinfo":
			m.entries.add(href, Link)
		}
	}, nil)
}
