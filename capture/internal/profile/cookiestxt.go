package profile

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// cookieLine is a line of the Netscape format: domain, subdomains, path, secure, expiry, name and value. A name may be empty.
	cookieLine = regexp.MustCompile(`(?i)^(\S+)\t(true|false)\t(/[^\t]*)\t(true|false)\t(-?\d*)(?:\.\d*)?(?:\t([^\t=]*)(?:\t([^\t]*))?)?$`)
	spaces     = regexp.MustCompile(` +`)
)

// parseCookiesTxt never quotes a line, which would put a secret in a log.
func parseCookiesTxt(text string) (list []*http.Cookie, err error) {
	expired := 0
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimSpace(line), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		if !strings.Contains(line, "\t") { // pasting turns tabs into spaces
			line = strings.Join(spaces.Split(line, 7), "\t")
		}
		field := cookieLine.FindStringSubmatch(line)
		if field == nil {
			const fields = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, with tabs between"
			return nil, fmt.Errorf("line %d is no cookie in the Netscape format: %s", i+1, fields)
		}
		if field[6]+field[7] == "" { // a browser would not keep it
			continue
		}
		c := &http.Cookie{
			Domain: strings.ToLower(field[1]), Path: field[3], Secure: strings.EqualFold(field[4], "true"), HttpOnly: httpOnly,
			Name: field[6], Value: field[7],
		}
		if host, _, err := net.SplitHostPort(c.Domain); err == nil { // wget writes the port
			c.Domain = host
		}
		if _, notIP := netip.ParseAddr(c.Domain); notIP != nil && strings.EqualFold(field[2], "true") {
			c.Domain = "." + strings.TrimPrefix(c.Domain, ".")
		}
		if seconds, _ := strconv.ParseInt(field[5], 10, 64); seconds > 0 {
			const farthest = 1 << 37 // some exports count in milliseconds, or from 1601
			if c.Expires = time.Unix(min(seconds, farthest), 0); c.Expires.Before(time.Now()) {
				expired++
				continue
			}
		}
		list = append(list, c)
	}
	if len(list) == 0 && expired > 0 {
		return nil, errors.New("all its cookies have expired: log in, and export them again")
	} else if len(list) == 0 {
		return nil, errors.New("it holds no cookies")
	}
	return list, nil
}
