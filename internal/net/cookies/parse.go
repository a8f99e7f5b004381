package cookies

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
)

const (
	maxPairBytes      = 4096
	maxAttributeBytes = 1024
)

var sameSiteModes = map[string]http.SameSite{
	"lax": http.SameSiteLaxMode, "strict": http.SameSiteStrictMode, "none": http.SameSiteNoneMode,
}

// parse reads a Set-Cookie value. Unlike net/http, it keeps quotes, spaces and any byte that is not a control.
func parse(line string) (*http.Cookie, bool) {
	if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
		return nil, false
	}
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, named := cutPair(pair)
	if !named {
		name, value = "", name
	}
	if size := len(name) + len(value); size == 0 || size > maxPairBytes {
		return nil, false
	}
	c := &http.Cookie{Name: name, Value: value}
	for attribute := range strings.SplitSeq(attributes, ";") {
		if name, value, _ := cutPair(attribute); len(value) <= maxAttributeBytes {
			setAttribute(c, strings.ToLower(name), value)
		}
	}
	return c, true
}

func cutPair(s string) (name, value string, found bool) {
	name, value, found = strings.Cut(s, "=")
	return strings.Trim(name, " \t"), strings.Trim(value, " \t"), found
}

func setAttribute(c *http.Cookie, name, value string) {
	switch name {
	case "domain":
		c.Domain = strings.ToLower(value)
	case "path":
		c.Path = value
	case "secure":
		c.Secure = true
	case "httponly":
		c.HttpOnly = true
	case "partitioned":
		c.Partitioned = true
	case "samesite":
		c.SameSite = sameSiteModes[strings.ToLower(value)]
	case "expires":
		if t, ok := parseDate(value); ok {
			c.Expires = t
		}
	case "max-age":
		seconds, err := strconv.ParseInt(value, 10, 32)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return
		}
		c.MaxAge = int(seconds)
		if seconds <= 0 {
			c.MaxAge = -1
		}
	}
}
