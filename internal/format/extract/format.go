package extract

import (
	"net/http"
	"strings"
)

const (
	htmlType  = "text/html"
	xhtmlType = "application/xhtml+xml"
)

// A format reads one type of document.
type format func(in *input, src Source, found *collector)

// formatOf returns nil if neither a browser nor a plug-in would take URLs from the body.
func formatOf(src Source) format {
	if mayBePluginFile(src) {
		return byContent(browserFormatOf(src))
	}
	return browserFormatOf(src)
}

// browserFormatOf returns nil if a browser would take no URLs from the body. The kind
// counts too: an error page sent in place of an image is never shown as a page.
func browserFormatOf(src Source) format {
	mediaType := mediaTypeOf(src.ContentType)
	switch src.Kind {
	case Style:
		// Old servers send style sheets as anything, and quirks mode takes them.
		return readCSS
	case Manifest:
		return readManifest
	case Script, Media, Track, Plugin:
		return nil
	case Image, Icon, Font:
		if mediaType != "image/svg+xml" {
			return nil
		}
	case Link, Frame, Refresh, Object, Other:
	}
	switch mediaType {
	case htmlType:
		return readHTML
	case xhtmlType:
		return readXHTML
	case "image/svg+xml":
		return readSVG
	case "text/css":
		return readCSS
	case "application/manifest+json":
		return readManifest
	case "":
		return byContent(readIfHTML)
	default:
		return nil
	}
}

func readIfHTML(in *input, src Source, found *collector) {
	if IsPage("", in.preview()) {
		readHTML(in, src, found)
	}
}

// IsPage reports whether a response is HTML or XHTML. Like a browser, it looks
// at the start of the body (512 bytes are enough) only if no type is declared.
func IsPage(contentType string, start []byte) bool {
	mediaType := mediaTypeOf(contentType)
	if mediaType == "" {
		mediaType = mediaTypeOf(http.DetectContentType(start))
	}
	return mediaType == htmlType || mediaType == xhtmlType
}

// mediaTypeOf returns "" for the values that declare nothing.
func mediaTypeOf(contentType string) string {
	mediaType := strings.ToLower(strings.TrimSpace(contentType))
	if end := strings.IndexAny(mediaType, ";, \t"); end >= 0 {
		mediaType = mediaType[:end]
	}
	if !strings.Contains(mediaType, "/") || mediaType == "unknown/unknown" || mediaType == "application/unknown" || mediaType == "*/*" {
		return ""
	}
	return mediaType
}
