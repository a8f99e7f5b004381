package surt

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	parts         = regexp.MustCompile(`(?s)^(https?|ftp)://(?:[^/?]*@)?(\[[^\]]*\]|[^/?:]*)(?::(\d*))?([^?]*)(?:\?(.*))?$`)
	wwwLabel      = regexp.MustCompile(`^www\d*\.`)
	escapedByte   = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	slashes       = regexp.MustCompile(`//+`)
	sessionFolder = regexp.MustCompile(`^(.*/)\((?:(?:[a-z]\([0-9a-z]{24}\))+|[0-9a-z]{24})\)/([^?]+\.aspx.*)$`)
	sessionFields = regexp.MustCompile(
		`(?:(?:jsessionid|phpsessid|sid)=[0-9a-z]{32}|aspsessionid[a-z]{8}=[a-z]{24}|cfid=[^&]+&cftoken=[^&]+)(?:&|$)`)
	defaultPorts = map[string]string{"http": "80", "https": "443"}
)

// WaybackKey returns the key that pywb, OutbackCDX and Heritrix give a URL. Unlike Key,
// it drops a path's last slash and session ids, and spells escapes in one way.
func WaybackKey(rawURL string) string {
	rawURL, _, _ = strings.Cut(rawURL, "#")
	m := parts.FindStringSubmatch(rawURL)
	if m == nil {
		return respell(rawURL)
	}
	scheme, host, port, path, query := m[1], m[2], m[3], m[4], m[5]
	labels := strings.Split(wwwLabel.ReplaceAllString(strings.ToLower(strings.Trim(host, ".[]")), ""), ".")
	slices.Reverse(labels)
	key := strings.Join(labels, ",")
	if port != "" && port != defaultPorts[scheme] {
		key += ":" + port
	}
	path = sessionFolder.ReplaceAllString(slashes.ReplaceAllString(respell(path), "/"), "$1$2")
	key += ")" + cmp.Or(strings.TrimSuffix(path, "/"), "/")
	if query = sessionFields.ReplaceAllString(respell(query), ""); query == "" {
		return key
	}
	byNameThenValue := func(a, b string) int { return slices.Compare(strings.SplitN(a, "=", 2), strings.SplitN(b, "=", 2)) }
	return key + "?" + strings.Join(slices.SortedFunc(strings.SplitSeq(query, "&"), byNameThenValue), "&")
}

// WaybackRequestKey is WaybackKey for a request with this method and BodyQuery.
func WaybackRequestKey(rawURL, method, bodyQuery string) string {
	if method == "" || method == http.MethodGet {
		return WaybackKey(rawURL)
	}
	rawURL, _, _ = strings.Cut(rawURL, "#")
	separator := "?"
	if strings.Contains(rawURL, "?") {
		separator = "&"
	}
	return WaybackKey(strings.TrimSuffix(rawURL+separator+"__wb_method="+method+"&"+bodyQuery, "&"))
}

// respell undoes all escapes, and then escapes only what cannot stand in an index line. It lowers the case.
func respell(text string) string {
	const maxLayers = 16
	for layer := 0; layer < maxLayers && escapedByte.MatchString(text); layer++ {
		text = escapedByte.ReplaceAllStringFunc(text, func(escape string) string {
			plain, _ := url.PathUnescape(escape) // it has matched
			return plain
		})
	}
	var spelled strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' || b == '#' || b == '%' {
			fmt.Fprintf(&spelled, "%%%02x", b)
		} else {
			spelled.WriteByte(b)
		}
	}
	return strings.ToLower(spelled.String())
}
