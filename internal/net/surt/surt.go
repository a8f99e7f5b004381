// Package surt makes the keys under which web archives index URLs. They match
// those of warcio.js, since ReplayWeb.page looks records up by them.
package surt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nlnwa/whatwg-url/url"
)

var www = regexp.MustCompile(`^(https?://)www\d*\.`)

// Key returns the key of a URL, such as "com,example)/a?x=1&y=2". Whatever is
// no HTTP URL is its own key. A key holds no spaces.
func Key(rawURL string) string {
	return strings.ReplaceAll(key(rawURL), " ", "%20")
}

func key(rawURL string) string {
	if !strings.HasPrefix(rawURL, "http:") && !strings.HasPrefix(rawURL, "https:") {
		return rawURL
	}
	rawURL = www.ReplaceAllString(rawURL, "$1")
	u, err := url.Parse(strings.ToLower(rawURL))
	if err != nil {
		return rawURL
	}
	labels := strings.Split(u.Hostname(), ".")
	slices.Reverse(labels)
	key := strings.Join(labels, ",")
	if port := u.Port(); port != "" {
		key += ":" + port
	}
	key += ")" + u.Pathname()
	if query := u.Query(); query != "" {
		key += "?" + strings.Join(slices.Sorted(strings.SplitSeq(query, "&")), "&")
	}
	return key
}
