package extract

import (
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// ParseRefresh returns where a Refresh field, or its meta element, leads.
// It reports false if the value is invalid or only reloads the page.
func ParseRefresh(value string, base *weburl.URL) (*weburl.URL, bool) {
	target := refreshTarget(value)
	if target == "" {
		return nil, false
	}
	u, err := base.Resolve(target)
	return u, err == nil
}

// refreshTarget follows HTML's "shared declarative refresh steps".
func refreshTarget(value string) string {
	value = trimLeftSpace(value)
	rest := strings.TrimLeft(value, "0123456789.")
	if rest == value || rest == "" || !strings.ContainsAny(rest[:1], ";,"+asciiSpace) {
		return ""
	}
	rest = trimLeftSpace(rest)
	if rest != "" && (rest[0] == ';' || rest[0] == ',') {
		rest = trimLeftSpace(rest[1:])
	}
	if hasPrefixFold(rest, "url") {
		if after, ok := strings.CutPrefix(trimLeftSpace(rest[len("url"):]), "="); ok {
			rest = trimLeftSpace(after)
		}
	}
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	return strings.Trim(rest, asciiSpace)
}
