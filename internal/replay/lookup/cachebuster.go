package lookup

import (
	"regexp"
	"slices"
	"strings"
)

var (
	busterName = regexp.MustCompile(`^(_+|_?(ts|timestamp|rnd|rand|random|cb|nocache|cachebust\w*|bust|nonce|` +
		`callback|jsonp\w*|request_?id|trace_?id|correlation_?id))$`)
	// A random fraction, or a time of this century's first third in seconds or milliseconds.
	busterValue = regexp.MustCompile(`^(0\.\d{6,}|[12]\d{9}(\d{3})?(\.\d+)?)$`)
	// Under these names, a number of that look is taken at its word.
	identifierName = regexp.MustCompile(`id$|cursor|before|after|offset|page|max|until|from|start`)
)

func isBuster(parameter string) bool {
	name, value, hasValue := strings.Cut(parameter, "=")
	if !hasValue {
		return busterValue.MatchString(name)
	}
	return busterName.MatchString(name) || busterValue.MatchString(value) && !identifierName.MatchString(name)
}

// WithoutCacheBusters returns url without the parameters that differ each time that a page asks for it.
func WithoutCacheBusters(url string) string {
	path, query, _ := strings.Cut(url, "?")
	parameters := slices.DeleteFunc(strings.Split(query, "&"), func(p string) bool { return isBuster(strings.ToLower(p)) })
	return path + "?" + strings.Join(parameters, "&")
}
