package frontier

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A pattern names a family of URLs: "example.com/en/calendar/*" all below a directory, "example.com/shop?*" all queries on
// a path, and "example.com/index.php?month=*&view=calendar" those with these parameters. A 9 stands for any number.
const (
	maxPatternDirectories = 3
	maxPatternParameters  = 4
	maxPieceBytes         = 100
)

var digits = regexp.MustCompile(`\d+`)

func patternPiece(s string) string {
	s = s[:min(len(s), maxPieceBytes)]
	if !strings.ContainsAny(s, "0123456789") {
		return s
	}
	return digits.ReplaceAllString(s, "9")
}

// urlPattern returns the pattern of the URLs similar to u, which was found on from, or else is a seed.
func urlPattern(u, from *weburl.URL) string {
	host := scope.HostOf(u)
	if u.Query() != "" && (from == nil || from.Path() == u.Path() || !strings.Contains(u.Path()[1:], "/")) {
		return host + patternPiece(u.Path()) + "?" + queryPattern(u, from)
	}
	segments := strings.Split(u.Path()[1:], "/")
	directories := segments[:len(segments)-1]
	if len(directories) > 1 && segments[len(segments)-1] == "" { // the last is the page's own name
		directories = directories[:len(directories)-1]
	}
	var pattern strings.Builder
	pattern.WriteString(host + "/")
	for i, directory := range directories[:min(len(directories), maxPatternDirectories)] {
		if i > 0 && (digits.MatchString(directory) || slices.Contains(directories[:i], directory)) {
			break
		}
		if i > 0 && from != nil && !strings.HasPrefix(from.Path(), "/"+strings.Join(directories[:i+1], "/")) && sameDepth(u, from) {
			break // it varies from one page to the next, as a month's name does
		}
		pattern.WriteString(patternPiece(directory) + "/")
	}
	return pattern.String() + "*"
}

// PatternOf returns the pattern of the URLs similar to u, wherever it was found.
func PatternOf(u *weburl.URL) string { return urlPattern(u, nil) }

func sameDepth(a, b *weburl.URL) bool {
	return strings.Count(a.Path(), "/") == strings.Count(b.Path(), "/")
}

// queryPattern has the names of u's parameters, and the words that u keeps of from's.
// Filters add ever more parameters, so if u has more than from, the pattern has only what tells a script's pages apart.
func queryPattern(u, from *weburl.URL) string {
	var earlier, pieces []string
	if from != nil && from.Path() == u.Path() {
		earlier = strings.Split(from.Query(), "&")
	}
	isLonger := earlier != nil && extends(u, from)
	for parameter := range strings.SplitSeq(u.Query(), "&") {
		name, value, hasValue := strings.Cut(parameter, "=")
		isKept := slices.Contains(earlier, parameter) && len(value) <= maxPieceBytes && !strings.ContainsAny(value, "0123456789*")
		switch {
		case !hasValue, strings.Contains(name, "*"), len(name) > maxPieceBytes:
		case isKept && (!isLonger || u.Ext() != "" || u.Path() == "/"):
			pieces = append(pieces, patternPiece(name)+"="+value)
		case !isLonger:
			pieces = append(pieces, patternPiece(name)+"=*")
		}
	}
	if len(pieces) == 0 {
		return "*"
	}
	slices.Sort(pieces)
	pieces = slices.Compact(pieces)
	return strings.Join(pieces[:min(len(pieces), maxPatternParameters)], "&")
}

// allQueries returns the pattern of all the queries on u's path.
func allQueries(u *weburl.URL) string { return scope.HostOf(u) + patternPiece(u.Path()) + "?*" }

// candidatePattern is urlPattern for a link on a page with no new content, which may have a pattern of its own.
// Paths and queries that grow and grow share a pattern, and so do hosts that lead to ever more hosts.
func candidatePattern(u, from *weburl.URL, fromPattern string) string {
	host := scope.HostOf(u)
	if host != scope.HostOf(from) {
		if u.Site() == from.Site() {
			return "*." + u.Site()
		}
		return "*"
	}
	if !strings.HasPrefix(fromPattern, host+"/") {
		fromPattern = ""
	}
	if u.Query() == "" && extends(u, from) {
		return cmp.Or(fromPattern, urlPattern(from, nil))
	}
	// These patterns are of filters, whose values change as their number does.
	isOfFilters := fromPattern == allQueries(u) || strings.Contains(fromPattern, "=") && !strings.Contains(fromPattern, "*")
	if isOfFilters && u.Query() != "" && u.Path() == from.Path() {
		return fromPattern
	}
	return urlPattern(u, from)
}

// extends reports whether u lies below from, or has its path and more parameters.
func extends(u, from *weburl.URL) bool {
	if u.Path() == from.Path() {
		return from.Query() != "" && strings.Count(u.Query(), "&") > strings.Count(from.Query(), "&")
	}
	directory := from.Path()[:strings.LastIndexByte(from.Path(), '/')+1]
	rest, isBelow := strings.CutPrefix(u.Path(), directory)
	child, _, isDirectory := strings.Cut(rest, "/")
	return isBelow && isDirectory && strings.Count(directory, "/") > 2 && !digits.MatchString(child)
}

func hostPattern(host string) string { return host + "/**" }

// RegexpOf returns a regular expression for the URLs of a trap's pattern.
func RegexpOf(pattern string) string {
	host, path, _ := strings.Cut(pattern, "/")
	if site, open := strings.CutPrefix(host, "*"); open {
		return `^https?://[^/]*` + regexp.QuoteMeta(site) + `[:/]`
	}
	path, query, hasQuery := strings.Cut(path, "?")
	switch {
	case hasQuery:
		path = quotePiece(path) + `\?` + queryRegexp(query)
	case path == "**":
		path = ""
	case path == "*":
		path = `[^/?]*$`
	default:
		path = quotePiece(strings.TrimSuffix(path, "*"))
	}
	return `^https?://(www\.)?` + regexp.QuoteMeta(host) + "/" + path
}

// queryRegexp matches a query that has all the parameters, in any order and among others.
func queryRegexp(query string) string {
	if query == "*" {
		return ""
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		literal, isOpen := strings.CutSuffix(parameter, "*")
		parameters[i] = quotePiece(literal)
		if isOpen {
			parameters[i] += `[^&]*`
		}
	}
	return fmt.Sprintf(`(([^&]*&)*(%s)(&|$)){%d}`, strings.Join(parameters, "|"), len(parameters))
}

func quotePiece(piece string) string { return strings.ReplaceAll(regexp.QuoteMeta(piece), "9", `\d+`) }
