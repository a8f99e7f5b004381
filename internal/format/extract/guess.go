package extract

import (
	"path"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

// metaConventions are the meta names whose content is a file of the page's own.
var metaConventions = map[string]Kind{
	"og:image": Image, "og:image:url": Image, "og:image:secure_url": Image,
	"twitter:image": Image, "twitter:image:src": Image,
	"image": Image, "thumbnail": Image, "thumbnailurl": Image,
	"msapplication-tileimage": Icon,
}

// Lazy loaders each have names of their own, made of these words.
var (
	imageWords  = setOf("bg background image img poster thumb thumbnail")
	sourceWords = setOf("src original orig lazy lazyload lazysrc echo large full hires retina zoom")
	srcsetWords = setOf("srcset bgset")
)

// lazyAttribute takes the URL that a script would move from a data attribute into a real one.
func (m *markup) lazyAttribute(a xmlscan.Attr) {
	isImage, isSource, isSrcset := false, false, false
	for word := range strings.FieldsFuncSeq(a.Name, func(r rune) bool { return r == '-' || r == '_' }) {
		isImage = isImage || imageWords[word]
		isSource = isSource || sourceWords[word]
		isSrcset = isSrcset || srcsetWords[word]
	}
	if !isImage && !isSource && !isSrcset {
		return
	}
	value := strings.Trim(string(a.Value), asciiSpace)
	if isSrcset {
		for candidate := range srcsetURLs(value) {
			m.refs.guess(candidate, Image)
		}
		return
	}
	if hasPrefixFold(value, "url(") {
		value = cssURL(value)
	}
	// Names such as data-image-permalink and data-original-url also hold pages,
	// so without a known extension only a name that ends in the word counts.
	lastWord := a.Name[strings.LastIndexAny(a.Name, "-_")+1:]
	elementKind, loads := lazyElements[m.tag.name]
	fileKind := fileKinds[extensionOf(value)]
	switch {
	case fileKind == Image || fileKind == Media:
		m.refs.guess(value, fileKind)
	case imageWords[lastWord]:
		m.refs.guess(value, Image)
	case sourceWords[lastWord] && loads:
		m.refs.guess(value, elementKind)
	}
}

var lazyElements = map[string]Kind{
	"img": Image, "iframe": Frame, "script": Script, "video": Media, "audio": Media, "source": Media, "track": Track,
}

// guess adds value if it clearly is a URL. Wrong guesses fill a site's logs with 404s.
func (r resolver) guess(value string, kind Kind) {
	if value = strings.Trim(value, asciiSpace); isClearlyURL(value) {
		r.addRef(value, Ref{Kind: kind, Guess: true})
	}
}

var (
	urlStart = regexp.MustCompile(`(?i)^(https?://|//|\.{0,2}/)[^/]`)
	// Prose, markup, JSON, lists, and placeholders such as {width}, [[id]] and __SIZE__.
	notURL = regexp.MustCompile(`[\s<>{}"|\\]|\[\[|%7[Bb]|%[sd]([^0-9a-fA-F]|$)|__[A-Z]+__|,(https?:)?//`)
)

func isClearlyURL(value string) bool {
	if len(value) > maxURLBytes {
		return false
	}
	ext := extensionOf(value)
	_, isFile := fileKinds[ext]
	isFile = isFile && value != ext || ext == ".js"
	return (isFile || urlStart.MatchString(value)) && !notURL.MatchString(value)
}

func extensionOf(ref string) string {
	if end := strings.IndexAny(ref, "?#"); end >= 0 {
		ref = ref[:end]
	}
	return strings.ToLower(path.Ext(ref))
}
