package sideeffect

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

var (
	plainSegment = regexp.MustCompile(`^[a-z]+([-_][a-z]+)?$|^[\w-]+\.[a-z]{2,6}$`)
	plainAction  = regexp.MustCompile(`^[\w:.-]+(/[\w-]+)*$`)
)

// Pattern names the URLs that do what u does, to other objects: example.com/index.php?action=rollback&title=*.
// It holds no token, and is also a valid regular expression, so that one flag can take either.
func Pattern(u *weburl.URL) string {
	var pattern strings.Builder
	pattern.WriteString(u.Authority())
	for _, segment := range segmentsOf(u.Path()) {
		isCommand := isCamelCase(segment) && commandInSegment(segment, anyCommand) != ""
		if !isCommand && (!plainSegment.MatchString(segment) || isID(segment) || staticFiles[path.Ext(segment)]) {
			segment = "*"
		}
		pattern.WriteString("/" + segment)
	}
	if strings.HasSuffix(u.Path(), "/") {
		pattern.WriteString("/")
	}
	var pairs []string
	for _, p := range formParameters(u.Query()) {
		name, value := url.QueryEscape(p.name), "*"
		if looksRandom(p.name) {
			name = "-"
		}
		if (p.isAction() || commandInParameter(p) != "") && plainAction.MatchString(p.value) && !isID(p.value) {
			value = url.QueryEscape(p.value)
		}
		pairs = append(pairs, strings.ReplaceAll(name+"="+value, "+", "%20"))
	}
	if len(pairs) > 0 {
		pattern.WriteString("?" + strings.Join(slices.Compact(pairs), "&"))
	}
	return pattern.String()
}

var queryValue = regexp.MustCompile(`([?&;])([^=&;]*)=([^&;]*)`)

// WithoutTokens returns a URL that can be shown in a report.
func WithoutTokens(link string) string {
	return queryValue.ReplaceAllStringFunc(link, func(pair string) string {
		parts := queryValue.FindStringSubmatch(pair)
		p := parameter{name: parts[2], value: parts[3]}
		if hasTokenName(p.name) || mayBeToken(p.value) && !p.isSelector() {
			return parts[1] + p.name + "=*"
		}
		return pair
	})
}

// IsAllowed reports whether one of the operator's rules is found in u, or is u's Pattern.
func IsAllowed(rules []*regexp.Regexp, u *weburl.URL) bool {
	return slices.ContainsFunc(rules, func(rule *regexp.Regexp) bool {
		return rule.String() == Pattern(u) || rule.MatchString(u.String())
	})
}
