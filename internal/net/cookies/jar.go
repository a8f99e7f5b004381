// Package cookies keeps cookies as Chrome does (RFC 6265), in a jar that can be listed, compared and stored.
//
// A cookie's Domain has a leading dot if it covers subdomains, and none if it
// is for that host alone. Expires is zero for a session cookie.
package cookies

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// Chrome's limits.
const (
	maxPerSite  = 180
	maxInJar    = 3300
	maxLifetime = 400 * 24 * time.Hour
)

// A Jar holds one visitor's cookies. It is safe for concurrent use.
type Jar struct {
	mu      sync.Mutex
	entries map[key]*entry
	initial []*http.Cookie // what Changes compares with
	tick    int
}

type key struct{ name, domain, path string }

func keyOf(c *http.Cookie) key { return key{c.Name, c.Domain, c.Path} }

type entry struct {
	http.Cookie
	site          string
	created, used int // in ticks of the jar
}

// New returns a jar that holds copies of the initial cookies.
func New(initial []*http.Cookie) *Jar {
	j := &Jar{entries: map[key]*entry{}}
	j.Apply(initial)
	j.initial = j.All()
	return j
}

// Store takes the values of the Set-Cookie headers of a response from u, ignoring those that Chrome would.
func (j *Jar) Store(u *weburl.URL, setCookie []string) {
	if len(setCookie) == 0 {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	now := time.Now()
	for _, line := range setCookie {
		c, ok := parse(line)
		if ok && setScope(c, u) && (isSecureOrigin(u) || !j.shadowsSecure(c, now)) {
			j.put(*c, now)
		}
	}
	j.trim(now)
}

// Header returns the value of the Cookie header for a request to u, or "" if there is none.
func (j *Jar) Header(u *weburl.URL) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	now, secure, path := time.Now(), isSecureOrigin(u), u.Path()
	var sent []*entry
	for _, e := range j.entries {
		if coversHost(e.Domain, u.Host) && coversPath(e.Path, path) && (secure || !e.Secure) && !expired(&e.Cookie, now) {
			sent = append(sent, e)
		}
	}
	slices.SortFunc(sent, func(a, b *entry) int { return cmp.Or(len(b.Path)-len(a.Path), a.created-b.created) })
	pairs := make([]string, len(sent))
	for i, e := range sent {
		e.used = j.nextTick()
		pairs[i] = e.Value
		if e.Name != "" {
			pairs[i] = e.Name + "=" + e.Value
		}
	}
	return strings.Join(pairs, "; ")
}

// All returns copies of the cookies that have not expired, oldest first.
func (j *Jar) All() []*http.Cookie {
	j.mu.Lock()
	defer j.mu.Unlock()
	now := time.Now()
	var all []*http.Cookie
	for _, e := range slices.SortedFunc(maps.Values(j.entries), func(a, b *entry) int { return a.created - b.created }) {
		if c := e.Cookie; !expired(&c, now) {
			all = append(all, &c)
		}
	}
	return all
}

// put sets or removes a cookie. One that replaces another keeps its place in the order of headers.
func (j *Jar) put(c http.Cookie, now time.Time) {
	c = normalize(c, now)
	k := keyOf(&c)
	switch e := j.entries[k]; {
	case expired(&c, now):
		delete(j.entries, k)
	case e != nil:
		e.Cookie, e.used = c, j.nextTick()
	default:
		tick := j.nextTick()
		j.entries[k] = &entry{Cookie: c, site: siteOf(c.Domain), created: tick, used: tick}
	}
}

func (j *Jar) nextTick() int {
	j.tick++
	return j.tick
}

// trim drops the least recently used cookies that are over the limits.
func (j *Jar) trim(now time.Time) {
	if len(j.entries) <= maxPerSite {
		return
	}
	kept, bySite := 0, map[string]int{}
	for _, e := range slices.SortedFunc(maps.Values(j.entries), func(a, b *entry) int { return b.used - a.used }) {
		if expired(&e.Cookie, now) || kept == maxInJar || bySite[e.site] == maxPerSite {
			delete(j.entries, keyOf(&e.Cookie))
			continue
		}
		kept++
		bySite[e.site]++
	}
}

// shadowsSecure reports whether c would replace or hide a Secure cookie, which a plain http response may not do.
func (j *Jar) shadowsSecure(c *http.Cookie, now time.Time) bool {
	theirs := strings.TrimPrefix(c.Domain, ".")
	for _, e := range j.entries {
		if !e.Secure || e.Name != c.Name || expired(&e.Cookie, now) || !coversPath(e.Path, c.Path) {
			continue
		}
		if ours := strings.TrimPrefix(e.Domain, "."); coversHost("."+ours, theirs) || coversHost("."+theirs, ours) {
			return true
		}
	}
	return false
}

// normalize gives each cookie one spelling, so that equal cookies compare as equal.
func normalize(c http.Cookie, now time.Time) http.Cookie {
	if c.Quoted {
		c.Value, c.Quoted = `"`+c.Value+`"`, false
	}
	if c.MaxAge > 0 {
		c.Expires, c.MaxAge = afterSeconds(now, int64(c.MaxAge)), 0
	}
	if latest := now.Add(maxLifetime); c.Expires.After(latest) {
		c.Expires = latest
	}
	if c.SameSite == http.SameSiteDefaultMode {
		c.SameSite = 0
	}
	c.Domain, c.Path, c.Expires = strings.ToLower(c.Domain), cmp.Or(c.Path, "/"), c.Expires.UTC()
	c.Raw, c.RawExpires, c.Unparsed = "", "", nil
	return c
}

func afterSeconds(now time.Time, seconds int64) time.Time {
	return now.Add(time.Duration(min(seconds, int64(maxLifetime/time.Second))) * time.Second)
}

func expired(c *http.Cookie, now time.Time) bool {
	return c.MaxAge < 0 || !c.Expires.IsZero() && !c.Expires.After(now)
}
