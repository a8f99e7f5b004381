package extract

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	pluginFileTypes = setOf(`application/x-shockwave-flash application/futuresplash application/vnd.adobe.flash.movie
		video/x-ms-asf video/x-ms-asx video/x-ms-wvx video/x-ms-wmx audio/x-ms-wax application/smil application/smil+xml
		audio/x-scpls application/pls+xml application/x-quicktimeplayer application/x-quicktime-media-link`)
	lineListTypes = setOf(`audio/x-pn-realaudio audio/x-pn-realaudio-plugin audio/vnd.rn-realaudio audio/x-mpegurl audio/mpegurl`)
	// A .rpm is more often a package than RealPlayer's, so FileKind does not call it a Plugin.
	lineListExtensions = setOf(".ram .rpm .m3u")

	archiveTypes = setOf(`application/pdf application/zip application/x-zip-compressed application/gzip application/x-gzip
		application/x-tar application/java-archive application/x-java-archive application/x-silverlight-app`)
)

func (s Source) extension() string {
	if s.URL == nil {
		return ""
	}
	return s.URL.Ext()
}

func (s Source) claimsLineList() bool {
	return lineListTypes[mediaTypeOf(s.ContentType)] || lineListExtensions[s.extension()]
}

// mayBePluginFile reports whether a body could be a movie, a metafile or a movie's data.
func mayBePluginFile(src Source) bool {
	mediaType := mediaTypeOf(src.ContentType)
	switch {
	case src.Kind == Style, src.Kind == Manifest, strings.HasPrefix(mediaType, "image/"), archiveTypes[mediaType]:
		return false
	case src.Kind == Plugin, src.Kind == Object:
		return true
	default:
		return pluginFileTypes[mediaType] || fileKinds[src.extension()] == Plugin || src.claimsLineList()
	}
}

// byContent picks a format from the first bytes, since old servers sent these files as any type.
// Any other content is left to the browser's format, which may be nil.
func byContent(fallback format) format {
	return func(in *input, src Source, found *collector) {
		const enough = 4 << 10
		start, _ := in.Peek(enough) // fails only by being short
		if IsMovie(start) {
			readMovie(in, src, found)
		} else if read := textFormatOf(asciiOf(start), src); read != nil {
			read(decodeForPlayer(in, src, found))
		} else if fallback != nil {
			fallback(in, src, found)
		}
	}
}

// A textFormat reads a text file for a plug-in.
type textFormat func(text io.Reader, p player)

var (
	rootElement  = regexp.MustCompile(`^(?s:\s*(?:<!--.*?-->|<\?[^>]*>|<![a-z][^>]*>))*\s*<([\w:.-]+)`)
	htmlDocument = regexp.MustCompile(`<!doctype html|<html[\s>]`)
	htmlRoots    = setOf("head body title meta script style link h1 h2 center div table")
	firstURL     = regexp.MustCompile(`^(rtsp|pnm|mms|https?)://\S+\s*(\n|$)`)
	firstPair    = regexp.MustCompile(`(^|&)\s*[\w.\[\]-]+\s*=`)
)

func textFormatOf(start string, src Source) textFormat {
	switch {
	case start == "", start[0] == '{':
		return nil
	case start[0] == '<':
		return xmlFormatOf(start, src)
	case strings.HasPrefix(start, "[playlist]"), strings.HasPrefix(start, "[reference]"):
		return readPLS
	case start[0] == '[':
		return nil
	case strings.HasPrefix(start, "#extm3u"), src.claimsLineList():
		return readLineList
	case firstURL.MatchString(start) && (fileKinds[src.extension()] == Media || src.extension() != ".txt" && !hasPrefixFold(start, "http")):
		return readLineList // a metafile under the name of its stream
	case src.Kind == Plugin && firstPair.MatchString(start):
		return readVariables
	default:
		return nil
	}
}

func xmlFormatOf(start string, src Source) textFormat {
	root := ""
	if match := rootElement.FindStringSubmatch(start); match != nil {
		root = match[1]
	}
	switch {
	case root == "asx":
		return readASX
	case root == "smil":
		return readSMIL
	case root == "embed" && strings.Contains(start, "<?quicktime"):
		return readQTL
	case src.Kind != Plugin, root == "cross-domain-policy", root == "html", htmlRoots[root]:
		return nil
	case htmlDocument.MatchString(start) && !strings.Contains(start, "<![cdata["):
		return nil
	default:
		return readXML
	}
}

// asciiOf returns the start of a text in lower case, good enough to tell its format, or "" for binary data.
func asciiOf(start []byte) string {
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		start = bytes.ReplaceAll(start[2:], []byte{0}, nil)
	} else if bytes.ContainsFunc(bytes.TrimRight(start, "\x00"), func(r rune) bool { return r < '\t' }) {
		return ""
	}
	return strings.ToLower(trimLeftSpace(strings.TrimPrefix(string(start), "\ufeff")))
}

func decodeForPlayer(in *input, src Source, found *collector) (io.Reader, player) {
	start, undeclared := in.preview(), utf8Name
	whole := start[:bytes.LastIndexFunc(start, func(r rune) bool { return r < utf8.RuneSelf })+1]
	if !utf8.Valid(whole) {
		if undeclared = src.Encoding; codePageOf(undeclared) == nil {
			undeclared = "windows-1252"
		}
	}
	text, refs := decode(in, xmlEncoding(start, src.ContentType, undeclared), src, found)
	if src.Encoding != "" {
		found.doc.Encoding = src.Encoding // the old movies that this file names still need the page's
	}
	return truncationReader{text, in}, newPlayer(refs, src)
}

// truncationReader tells a format whether its text was cut short, by ending it with io.ErrUnexpectedEOF.
type truncationReader struct {
	text io.Reader
	in   *input
}

func (w truncationReader) Read(p []byte) (int, error) {
	n, err := w.text.Read(p)
	if err == io.EOF && w.in.endedEarly() {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// readUpToLast returns a text without the part that a cut left unfinished: half a URL would be a wrong one.
func readUpToLast(text io.Reader, separators string) string {
	all, err := io.ReadAll(text)
	if err != nil {
		all = all[:bytes.LastIndexAny(all, separators)+1]
	}
	return string(all)
}
