package weburl

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	whatwgerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"
)

const (
	maxLength = 2 << 20 // Chrome's own limit
	// The parser takes quadratic time over hosts and credentials.
	maxAuthority = 1 << 10
)

// A SchemeError reports a valid URL that is not one of the web's.
type SchemeError struct {
	Scheme string // lower-case, without the colon
	URL    string
}

func (e *SchemeError) Error() string {
	return fmt.Sprintf("cannot fetch %s: URLs; give an http, https or ftp URL", e.Scheme)
}

// Chrome escapes ^ and | in a path, which the library's edition of the standard does not.
var parser = whatwg.NewParser(whatwg.WithPathPercentEncodeSet(whatwg.PathPercentEncodeSet.Set('^', '|')))

// Parse parses an absolute URL. The schemes ws and wss become http and https;
// any other but ftp gives a *SchemeError.
func Parse(s string) (*URL, error) { return resolve(nil, s) }

// Resolve parses a reference with u as its base.
func (u *URL) Resolve(ref string) (*URL, error) { return resolve(u, ref) }

// ResolveIn is Resolve for a reference that stood in a document of the given
// encoding: browsers send its query in that encoding, and its path in UTF-8.
// A nil encoding means UTF-8.
func (u *URL) ResolveIn(ref string, enc encoding.Encoding) (*URL, error) {
	return resolve(u, encodeQuery(ref, enc))
}

func resolve(base *URL, ref string) (*URL, error) {
	if len(ref) > maxLength {
		return nil, fmt.Errorf("the URL has %d bytes, and browsers take at most %d", len(ref), maxLength)
	}
	if u := resolveSimple(base, ref); u != nil {
		return u, nil
	}
	return resolveByStandard(base, ref)
}

func resolveByStandard(base *URL, ref string) (*URL, error) {
	if hasHugeAuthority(ref) {
		return nil, errors.New("not a valid URL: its host name or credentials are far too long")
	}
	baseText := ""
	if base != nil {
		baseText = base.withCredentials()
	}
	parsed, err := parser.ParseRef(baseText, escapeStrayBytes(ref))
	if err != nil {
		return nil, fmt.Errorf("not a valid URL: %s", explain(err))
	}
	u := &URL{
		Host:     strings.Trim(parsed.Hostname(), "[]"),
		Port:     parsed.DecodedPort(),
		Target:   parsed.Pathname(),
		Fragment: parsed.Fragment(),
		Username: unescape(parsed.Username()),
		Password: unescape(parsed.Password()),
	}
	switch parsed.Scheme() {
	case "http", "ws":
		u.Scheme = "http"
	case "https", "wss":
		u.Scheme = "https"
	case "ftp":
		u.Scheme = "ftp"
	default:
		return nil, &SchemeError{Scheme: parsed.Scheme(), URL: parsed.Href(false)}
	}
	if parsed.Port() == "0" {
		return nil, errors.New("not a valid URL: " + portAdvice)
	}
	// An empty query is sent too, and only the whole text shows that there is one.
	if parsed.Query() != "" || strings.HasSuffix(parsed.Href(true), "?") {
		u.Target += "?" + parsed.Query()
	}
	return u, nil
}

// Browsers find an authority after two slashes of either kind, or after a web scheme with none.
var authorityStart = regexp.MustCompile(`(?i)^[\x00- ]*((https?|wss?|ftp):[/\\]*|([a-z][a-z0-9+.-]*:)?[/\\]{2,})`)

var withoutLineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

func hasHugeAuthority(ref string) bool {
	if len(ref) <= maxAuthority {
		return false
	}
	ref = withoutLineBreaks.Replace(ref)
	start := authorityStart.FindString(ref)
	rest := ref[len(start):]
	return start != "" && len(rest) > maxAuthority && !strings.ContainsAny(rest[:maxAuthority], `/?#`)
}

// withCredentials spells u as a base, whose credentials relative references inherit.
func (u *URL) withCredentials() string {
	if u.Username == "" && u.Password == "" {
		return u.String()
	}
	return u.Scheme + "://" + url.UserPassword(u.Username, u.Password).String() + "@" + u.Authority() + u.Target
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

const portAdvice = "the port must be a number from 1 to 65535"

func explain(err error) string {
	switch whatwgerrors.Type(err) {
	case whatwgerrors.MissingSchemeNonRelativeURL:
		return "it must start with http:// or https://"
	case whatwgerrors.PortInvalid, whatwgerrors.PortOutOfRange:
		return portAdvice
	case whatwgerrors.HostMissing, whatwgerrors.InvalidCredentials:
		return "a host name must follow the //"
	default:
		return "its host is neither a domain name nor an IP address; check the spelling"
	}
}
