package variants

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxParameters  = 20 // of one URL, that are looked at
	maxNameBytes   = 100
	maxWordBytes   = 40
	maxDirectories = 2 // that tell one part of a site from another
	maxPrefixes    = 6
)

// An address is a URL in the pieces that are compared.
type address struct {
	path       string // decoded, with no slash at its end
	parameters []parameter
}

type parameter struct{ name, value string }

func addressOf(u *weburl.URL) address {
	a := address{path: strings.TrimSuffix(unescape(u.Path()), "/")}
	if u.Query() == "" {
		return a
	}
	for pair := range strings.SplitSeq(u.Query(), "&") {
		name, value, hasValue := strings.Cut(strings.ReplaceAll(pair, "+", " "), "=")
		if !hasValue && !isWord(name) {
			name, value = "", name
		}
		if pair != "" && len(name) <= maxNameBytes && len(a.parameters) < maxParameters {
			a.parameters = append(a.parameters, parameter{withoutNumbers(unescape(name)), unescape(value)})
		}
	}
	return a
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// name returns the last segment of the path.
func (a address) name() string { return a.path[strings.LastIndexByte(a.path, '/')+1:] }

func (a address) hasParameter(name string) bool {
	return slices.ContainsFunc(a.parameters, func(p parameter) bool { return p.name == name })
}

// isScript reports whether the path names a program, so that it is the query that names the page.
func (a address) isScript() bool {
	extension := path.Ext(a.path)
	return len(extension) > 1 && len(extension) <= len(".action") && isWord(extension[1:]) && !strings.HasPrefix(extension, ".htm")
}

// section returns the part of the site within which a parameter is taken to mean one thing.
func (a address) section() string {
	if a.isScript() && len(a.path) <= maxNameBytes {
		return withoutNumbers(a.path)
	}
	return a.directories() + "*"
}

// directories returns the start of the path, up to a slash.
func (a address) directories() string {
	end := 1
	for range maxDirectories {
		next := strings.IndexByte(a.path[min(end, len(a.path)):], '/')
		if next < 0 || end+next > maxNameBytes || strings.ContainsAny(a.path[end:end+next], "0123456789") {
			break
		}
		end += next + 1
	}
	return "/" + a.path[min(1, len(a.path)):min(end, len(a.path))]
}

// template names the URLs of a's section that have a parameter with a value, in which * stands for any text.
func (a address) template(name, value string) string {
	if name == "" {
		return a.section() + "?*"
	}
	return a.section() + "?" + name + "=" + value
}

// suffixTemplate names the URLs that end in the same segment as a.
func (a address) suffixTemplate() string { return "/*/" + a.name() }

// prefixes returns the starts of s that end in a slash or a colon, the longest first.
func prefixes(s string) (found []string) {
	for i := 1; i < min(len(s)-1, maxNameBytes) && len(found) < maxPrefixes; i++ {
		if s[i] == '/' || s[i] == ':' {
			found = append(found, s[:i+1])
		}
	}
	slices.Reverse(found)
	return found
}

var numbers = regexp.MustCompile(`\d+`)

func withoutNumbers(s string) string {
	if !strings.ContainsAny(s, "0123456789") {
		return s
	}
	return numbers.ReplaceAllString(s, "9")
}

// isWord reports whether s could be one of a few choices, such as "edit", and is no id.
func isWord(s string) bool {
	return len(s) <= maxWordBytes && (s == "0" || s == "1" || !strings.ContainsAny(s, "0123456789*&"))
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// sameName allows for the ways in which a path and a query write one name.
func sameName(a, b string) bool {
	return len(a) == len(b) && strings.ReplaceAll(a, " ", "_") == strings.ReplaceAll(b, " ", "_")
}

// prefixBefore returns what stands before name in s, if s ends with it, as "Talk:Amber" does with "Amber".
func prefixBefore(s, name string) (prefix string, ok bool) {
	at := len(s) - len(name)
	if name == "" || at < 0 || !sameName(s[at:], name) {
		return "", false
	}
	return s[:at], at == 0 || s[at-1] == '/' || s[at-1] == ':'
}
