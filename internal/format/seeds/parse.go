// Package seeds reads the URLs that people give Copal, as they type them and
// as their editors and spreadsheets save them.
package seeds

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/copal-archive/copal/internal/net/weburl"
)

var (
	errNoURL    = errors.New("not a URL; write one such as https://example.org/")
	errMistyped = errors.New("the start is mistyped; write http:// or https:// once")
)

// Parse reads one seed as a person types it. With no scheme it takes https, but
// http for an IP address, localhost or a port other than 443.
func Parse(s string) (*weburl.URL, error) {
	seed, err := parse(s)
	return seed.URL, err
}

func parse(s string) (Seed, error) {
	s = unwrap(s)
	if err := checkTyping(s); err != nil {
		return Seed{}, err
	}
	seed := Seed{SchemeAssumed: !hasScheme(s)}
	var err error
	if seed.SchemeAssumed {
		seed.URL, err = parseSchemeless(strings.TrimPrefix(s, "//"))
	} else {
		seed.URL, err = weburl.Parse(s)
	}
	if err != nil {
		return Seed{}, err
	}
	if host := seed.URL.Host; host == "http" || host == "https" {
		return Seed{}, errMistyped
	}
	// The URL standard allows these, but no name server does.
	if i := strings.IndexAny(seed.URL.Host, "!\"$&'()*+,;=`{}~"); i >= 0 {
		return Seed{}, fmt.Errorf("a host name cannot hold %q; give one site's address, with nothing round it", seed.URL.Host[i])
	}
	return seed, nil
}

var wrappers = [][2]string{{"<", ">"}, {`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"„", "“"}, {"«", "»"}, {"`", "`"}}

// unwrap removes what mail programs, shells and word processors put round a URL.
func unwrap(s string) string {
	s = strings.TrimFunc(s, isBlank)
	for _, pair := range wrappers {
		if inner, ok := strings.CutPrefix(s, pair[0]); ok && strings.HasSuffix(inner, pair[1]) {
			return unwrap(strings.TrimSuffix(inner, pair[1]))
		}
	}
	return s
}

// isBlank includes the invisible marks that come along with copied text.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
}

func checkTyping(s string) error {
	_, afterSpace, _ := strings.Cut(s, " ")
	scheme, _, _ := strings.Cut(s, "//")
	switch {
	case s == "":
		return errNoURL
	case strings.ContainsRune(s, utf8.RuneError):
		return errors.New("some characters are not UTF-8; save the text as UTF-8")
	case strings.ContainsFunc(s, unicode.IsControl):
		return errors.New("it holds a tab or a control character; give the URL alone")
	case strings.Contains(afterSpace, "://"):
		return errors.New("there is other text before a URL; give each URL alone")
	case isMistypedScheme(strings.ToLower(scheme)):
		return errMistyped
	}
	return nil
}

func isMistypedScheme(beforeSlashes string) bool {
	switch beforeSlashes {
	case "http", "https", "http;", "https;", "http.", "https.", "htp:", "htps:", "htt:", "htts:", "ttp:", "ttps:", "hhttp:", "hhttps:":
		return true
	}
	return false
}

// hasScheme tells "mailto:a" from "localhost:8080" and "example.org:8o".
func hasScheme(s string) bool {
	scheme, rest, ok := strings.Cut(s, ":")
	if !ok || scheme == "" || strings.ContainsAny(scheme, "./?#[ ") || strings.EqualFold(scheme, "localhost") {
		return false
	}
	return rest == "" || rest[0] < '0' || rest[0] > '9'
}

func parseSchemeless(s string) (*weburl.URL, error) {
	authority := s
	if end := strings.IndexAny(s, `/\?#`); end >= 0 {
		authority = s[:end]
	}
	switch {
	case authority == "" || authority[0] == '.' || strings.Contains(authority, " "):
		return nil, errNoURL
	case strings.Contains(authority, "@"):
		return nil, errors.New("this looks like an e-mail address; if it is a URL, start it with https://")
	}
	u, err := weburl.Parse("https://" + s)
	if err != nil {
		return nil, err
	}
	_, notIP := netip.ParseAddr(u.Host)
	isIP := notIP == nil
	isLocal := u.Host == "localhost" || strings.HasSuffix(u.Host, ".localhost")
	hasPort := strings.Contains(authority, ":") && !strings.HasSuffix(authority, "]")
	switch {
	case isIP && authority[0] != '[' && !strings.HasPrefix(authority, u.Host):
		return nil, errNoURL // browsers would read "3.5" or "2024" as an address
	case !isLocal && !isIP && !hasPort && !strings.Contains(strings.TrimSuffix(u.Host, "."), "."):
		return nil, errNoURL
	case hasPort && u.Port != 443, !hasPort && (isIP || isLocal):
		return weburl.Parse("http://" + s)
	}
	return u, nil
}
