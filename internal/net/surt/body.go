package surt

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxQuery is in UTF-16 units, as JavaScript counts.
const maxQuery = 4096

// BodyQuery returns a request's body in the form of a query, by which replay
// tools tell requests for one URL apart.
func BodyQuery(contentType string, body []byte) string {
	var query string
	switch mediaType, _, _ := strings.Cut(contentType, ";"); mediaType {
	case "application/x-www-form-urlencoded":
		query = string(body)
	case "application/json", "text/plain":
		query = flattenJSON(body)
	case "multipart/form-data":
		query = flattenMultipart(contentType, string(body))
	default:
		query = "__wb_post_data=" + base64.StdEncoding.EncodeToString(body[:min(len(body), maxQuery)])
	}
	var cut []rune
	units := 0
	for _, r := range query {
		units += utf16.RuneLen(r)
		if units > maxQuery {
			break
		}
		cut = append(cut, r)
	}
	return string(cut)
}

// RequestKey returns the key of a request with this method and BodyQuery.
func RequestKey(rawURL, method, bodyQuery string) string {
	if method == "" || method == http.MethodGet {
		return Key(rawURL)
	}
	separator := "?"
	if strings.Contains(rawURL, "?") {
		separator = "&"
	}
	return Key(rawURL + separator + "__wb_method=" + method + "&" + decodeURI(bodyQuery))
}

var reservedEscape = regexp.MustCompile(`(?i)%(2[346BCF]|3[ABDF]|40)`)

// decodeURI is JavaScript's, but returns "" where that one throws.
func decodeURI(s string) string {
	decoded, err := url.PathUnescape(reservedEscape.ReplaceAllString(s, "%25$1"))
	if err != nil || !utf8.ValidString(decoded) {
		return ""
	}
	return decoded
}

var formField = regexp.MustCompile(`(?i)name="([^"]+)"\r\n\r\n([^\r\n]*)`)

// flattenMultipart keeps the first line of each plain field.
func flattenMultipart(contentType, body string) string {
	_, boundary, _ := strings.Cut(contentType, "boundary=")
	if boundary == "" {
		return ""
	}
	var p params
	for part := range strings.SplitSeq(body, boundary) {
		if m := formField.FindStringSubmatch(strings.TrimSpace(strings.Trim(part, "-"))); m != nil {
			p.set(m[1], m[2])
		}
	}
	return p.String()
}

// params is JavaScript's URLSearchParams.
type params struct {
	names  []string
	values map[string]string
}

func (p *params) set(name, value string) {
	if p.values == nil {
		p.values = map[string]string{}
	}
	if _, has := p.values[name]; !has {
		p.names = append(p.names, name)
	}
	p.values[name] = value
}

var asBrowsersEscape = strings.NewReplacer("%2A", "*", "~", "%7E")

func (p *params) String() string {
	pairs := make([]string, len(p.names))
	for i, name := range p.names {
		pairs[i] = url.QueryEscape(name) + "=" + url.QueryEscape(p.values[name])
	}
	return asBrowsersEscape.Replace(strings.Join(pairs, "&"))
}
