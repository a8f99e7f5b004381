package cookies

import (
	"net/http"
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// setScope sets the domain and path of a cookie that came from u, and reports whether u may set it.
func setScope(c *http.Cookie, u *weburl.URL) bool {
	switch domain := strings.TrimPrefix(c.Domain, "."); {
	case domain == "", domain == u.Host && !registrable(domain):
		c.Domain = u.Host
	case coversHost("."+domain, u.Host) && registrable(u.Host) && siteOf(domain) == siteOf(u.Host):
		c.Domain = "." + domain
	default:
		return false
	}
	if !meetsPrefixRules(c) {
		return false
	}
	if !strings.HasPrefix(c.Path, "/") {
		path := u.Path()
		c.Path = path[:max(1, strings.LastIndexByte(path, '/'))]
	}
	if c.Secure {
		return isSecureOrigin(u)
	}
	return c.SameSite != http.SameSiteNoneMode && !c.Partitioned
}

// meetsPrefixRules checks what the name prefixes __Secure- and __Host- require.
func meetsPrefixRules(c *http.Cookie) bool {
	switch name := strings.ToLower(c.Name); {
	case name == "": // its value would read as a name in a Cookie header
		value := strings.ToLower(c.Value)
		return !strings.HasPrefix(value, "__secure-") && !strings.HasPrefix(value, "__host-")
	case strings.HasPrefix(name, "__secure-"):
		return c.Secure
	case strings.HasPrefix(name, "__host-"):
		return c.Secure && c.Path == "/" && !strings.HasPrefix(c.Domain, ".")
	}
	return true
}

func coversHost(domain, host string) bool {
	if bare, wide := strings.CutPrefix(domain, "."); wide {
		return host == bare || strings.HasSuffix(host, domain)
	}
	return host == domain
}

func coversPath(cookiePath, path string) bool {
	rest, ok := strings.CutPrefix(path, cookiePath)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(cookiePath, "/"))
}

// isSecureOrigin reports whether u gets Secure cookies. Chrome extends that to loopback.
func isSecureOrigin(u *weburl.URL) bool {
	return u.Scheme == "https" || u.Scheme == "wss" || coversHost(".localhost", u.Host) || address(u.Host).IsLoopback()
}

// registrable reports whether host is neither an address nor a public suffix.
func registrable(host string) bool {
	_, err := publicsuffix.EffectiveTLDPlusOne(strings.TrimSuffix(host, "."))
	return err == nil && !address(host).IsValid()
}

func siteOf(domain string) string {
	domain = strings.Trim(domain, ".")
	if site, err := publicsuffix.EffectiveTLDPlusOne(domain); err == nil {
		return site
	}
	return domain
}

func address(host string) netip.Addr {
	addr, _ := netip.ParseAddr(strings.Trim(host, "[]")) // a name gives the zero Addr
	return addr
}
