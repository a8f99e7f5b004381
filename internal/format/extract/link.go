package extract

import (
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

var (
	relationKinds = map[string]Kind{
		"stylesheet": Style, "manifest": Manifest, "modulepreload": Script,
		"icon": Icon, "apple-touch-icon": Icon, "apple-touch-icon-precomposed": Icon, "mask-icon": Icon,
	}
	preloadKinds = map[string]Kind{
		"style": Style, "script": Script, "worker": Script, "image": Image, "font": Font,
		"audio": Media, "video": Media, "track": Track, "fetch": Other,
	}
	pageRelations = setOf("next prev previous canonical alternate")
)

// addLink takes a link element or a Link field, whose attributes mean the same.
func (r resolver) addLink(href string, attribute func(name string) string) {
	isPage, isResource, isExtension := false, false, false
	for relation := range strings.FieldsSeq(strings.ToLower(attribute("rel"))) {
		kind, ok := relationKinds[relation]
		switch relation {
		case "preload":
			kind, ok = preloadKinds[strings.ToLower(attribute("as"))]
			if kind == Image {
				r.addSrcset(attribute("imagesrcset"))
			}
		case "image_src":
			r.guess(href, Image)
		}
		if ok {
			r.add(href, kind)
		}
		isPage, isResource = isPage || pageRelations[relation], isResource || ok
		isExtension = isExtension || strings.Contains(relation, "://") // a relation that some API has named by a URL
	}
	mediaType := mediaTypeOf(attribute("type"))
	isAlternate := mediaType != "" && !IsPage(mediaType, nil) || mediaType == "" && isExtension && !isPage
	if (isPage || isAlternate) && !isResource { // "alternate stylesheet" is neither
		isFeed := strings.Contains(mediaType, "rss") || strings.Contains(mediaType, "atom")
		r.addRef(href, Ref{Kind: Link, Alternate: isAlternate, Feed: isFeed && isPage})
	}
}

// LinkHeader returns the resources that a response's Link fields tell a browser to load, and the alternates that they name.
func LinkHeader(values []string, base *weburl.URL) []Ref {
	var resources []Ref
	for _, ref := range readLinkHeader(values, base).Refs {
		if ref.Kind != Link || ref.Alternate {
			resources = append(resources, ref)
		}
	}
	return resources
}

// CanonicalHeader returns the canonical URL that a response's Link fields name, or nil.
func CanonicalHeader(values []string, base *weburl.URL) *weburl.URL {
	if len(values) == 0 {
		return nil
	}
	return readLinkHeader(values, base).Canonical
}

func readLinkHeader(values []string, base *weburl.URL) *Document {
	refs := resolver{collector: newCollector(), base: base}
	for _, rest := range values {
		for {
			_, after, opened := strings.Cut(rest, "<")
			href, after, closed := strings.Cut(after, ">")
			if !opened || !closed {
				break
			}
			var params map[string]string
			params, rest = cutLinkParams(after)
			refs.addLink(href, func(name string) string { return params[name] })
			refs.noteCanonical(href, params["rel"])
		}
	}
	return refs.doc
}

// cutLinkParams reads `; name=value; name="value"` up to the comma that ends a link.
func cutLinkParams(s string) (params map[string]string, rest string) {
	params = map[string]string{}
	for {
		var param string
		param, s = cutUnquoted(s)
		name, value, _ := strings.Cut(param, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		if _, repeated := params[name]; !repeated {
			params[name] = strings.TrimSpace(value)
		}
		if s == "" || s[0] == ',' {
			return params, s
		}
		s = s[1:]
	}
}

// cutUnquoted cuts s before its first ; or , outside quotes, and drops the quoting.
func cutUnquoted(s string) (before, rest string) {
	var out strings.Builder
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\' && i+1 < len(s):
			i++
			out.WriteByte(s[i])
		case !quoted && (c == ';' || c == ','):
			return out.String(), s[i:]
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), ""
}
