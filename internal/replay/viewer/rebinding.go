package viewer

import (
	"net"
	"net/http"
	"net/netip"
	"strings"
)

// WithoutRebinding refuses requests for any host name but localhost and the one given. A site
// could point a name of its own at this machine, and so read the archive.
func WithoutRebinding(next http.Handler, name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		_, err = netip.ParseAddr(host)
		isAddress := err == nil
		isKnownName := strings.EqualFold(host, "localhost") || name != "" && strings.EqualFold(host, name)
		if !isAddress && !isKnownName {
			http.Error(w, "Open this by its IP address, as localhost, or by the name that it was started with.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}
