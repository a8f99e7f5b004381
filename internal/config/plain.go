package config

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	plainPart       = regexp.MustCompile(`\*+|[^*]+`)
	endsInExtension = regexp.MustCompile(`\*\.\w{1,5}$`)
	notInURL        = regexp.MustCompile(`[^!-~]`)
)

// RegexpOfPlain translates a plain pattern: a part of an address, in any letter case, in which a * stands for anything.
// One such as *.pdf is the end of a path, and one such as ?share= is a parameter anywhere in the query.
func RegexpOfPlain(plain string) string {
	plain = strings.TrimSpace(plain)
	var start, end string
	if rest, isParameter := strings.CutPrefix(strings.TrimLeft(plain, "*"), "?"); isParameter && rest != "" {
		start, plain = `[?&]`, rest
	} else if endsInExtension.MatchString(plain) {
		end = `($|\?)`
	}
	middle := plainPart.ReplaceAllStringFunc(strings.Trim(plain, "*"), func(part string) string {
		if part[0] == '*' {
			return ".*"
		}
		return regexp.QuoteMeta(notInURL.ReplaceAllStringFunc(part, url.PathEscape))
	})
	return "(?i)" + start + middle + end
}
