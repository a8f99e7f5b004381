package extract

import (
	"strings"
	"sync"
	"unicode/utf8"
)

var (
	invisibleElements = setOf("script style title template noscript noframes noembed iframe datalist video audio")
	invisibleInSVG    = setOf("desc metadata")
	blockElements     = setOf(`address article aside blockquote br caption dd details dialog div dl dt fieldset figcaption figure
		footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table tr ul`)
	spacedElements = setOf("td th button label img input select textarea text")
	// These need no end tag, so without a tree there is no telling where one ends.
	openEndedElements = setOf(`area base body br col colgroup dd dt embed frame head hr html img input li link meta
		optgroup option p param rp rt source tbody td tfoot th thead tr track wbr`)
)

// A visibleText gathers what a reader sees: one line for each block, spaces collapsed.
type visibleText struct {
	out []byte
	gap byte // the space or line break to write before the next word
	cut bool

	hiddenBy    string // the outermost open element that hides its content
	hiddenDepth int    // of open elements with that name
}

var textBuffers = sync.Pool{New: func() any { return new([]byte) }}

// buffer lends v the room that an earlier page's text had, until release is called.
func (v *visibleText) buffer() (release func()) {
	lent, _ := textBuffers.Get().(*[]byte)
	v.out = (*lent)[:0]
	return func() {
		*lent, v.out = v.out, nil
		textBuffers.Put(lent)
	}
}

func (v *visibleText) open(t *tag, inSVG bool) {
	switch {
	case v.hiddenBy == t.name:
		v.hiddenDepth++
	case v.hiddenBy != "":
	case hidesContent(t, inSVG):
		v.hiddenBy, v.hiddenDepth = t.name, 1
	default:
		v.separate(t.name)
	}
}

func hidesContent(t *tag, inSVG bool) bool {
	if t.name == "template" && t.has("shadowrootmode") {
		return false
	}
	return invisibleElements[t.name] || inSVG && invisibleInSVG[t.name] || t.has("hidden") && !openEndedElements[t.name]
}

func (v *visibleText) close(name string) {
	switch v.hiddenBy {
	case "":
		v.separate(name)
	case name:
		v.hiddenDepth--
		if v.hiddenDepth == 0 {
			v.hiddenBy = ""
		}
	}
}

func (v *visibleText) separate(element string) {
	if blockElements[element] {
		v.gap = '\n'
	} else if v.gap == 0 && spacedElements[element] {
		v.gap = ' '
	}
}

func (v *visibleText) write(text []byte) {
	if v.hiddenBy != "" || v.cut {
		return
	}
	for _, c := range text {
		switch {
		case c == 0:
		case isSpace(c):
			if v.gap == 0 {
				v.gap = ' '
			}
		case len(v.out) >= maxTextBytes+utf8.UTFMax:
			v.cut = true
			return
		default:
			if v.gap != 0 && len(v.out) > 0 {
				v.out = append(v.out, v.gap)
			}
			v.out, v.gap = append(v.out, c), 0
		}
	}
	v.cut = len(v.out) > maxTextBytes
}

func (v *visibleText) String() string { return truncate(string(v.out), maxTextBytes) }

// truncate cuts between characters.
func truncate(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return strings.Clone(s[:limit])
}
