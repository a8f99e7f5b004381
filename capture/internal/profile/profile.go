// Package profile holds the logins that a capture uses. They stay in the process that read
// them: no task, result or ledger carries them, and the files are never written back.
package profile

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Profile is safe for concurrent use.
type Profile struct {
	file  File
	jar   *cookies.Jar // as the sites have changed them since
	sites map[string]bool

	mu sync.Mutex // guards file.Storage, which is replaced and never changed
}

// Load reads profiles and cookies.txt files as one. With none, the profile covers no site.
func Load(paths ...string) (*Profile, error) {
	p := &Profile{sites: map[string]bool{}}
	for _, path := range paths {
		f, err := read(path)
		if err != nil {
			return nil, err
		}
		p.file.Add(f)
	}
	p.jar = cookies.New(p.file.Cookies)
	for _, c := range p.file.Cookies {
		p.sites[siteOf(c)] = true
	}
	for _, origin := range slices.AppendSeq(slices.Collect(maps.Keys(p.file.Storage)), maps.Keys(p.file.Basic)) {
		if u, err := weburl.Parse(origin); err == nil {
			p.sites[u.Site()] = true
		}
	}
	return p, nil
}

func siteOf(c *http.Cookie) string {
	return (&weburl.URL{Host: strings.TrimPrefix(c.Domain, ".")}).Site()
}

// Covers reports whether the profile has anything for u's site.
func (p *Profile) Covers(u *weburl.URL) bool { return len(p.sites) > 0 && p.sites[u.Site()] }

func (p *Profile) owns(c *http.Cookie) bool { return len(p.sites) > 0 && p.sites[siteOf(c)] }

// Cookies returns carried, with the profile's cookies in place of any for its sites.
func (p *Profile) Cookies(carried []*http.Cookie) []*http.Cookie {
	return append(slices.DeleteFunc(slices.Clone(carried), p.owns), p.jar.All()...)
}

// Keep takes the changes to the profile's cookies, and returns the others.
func (p *Profile) Keep(changes []*http.Cookie) (others []*http.Cookie) {
	p.jar.Apply(slices.DeleteFunc(slices.Clone(changes), func(c *http.Cookie) bool { return !p.owns(c) }))
	return slices.DeleteFunc(changes, p.owns)
}

// Authorization returns the value of that field for a request to u, or "".
func (p *Profile) Authorization(u *weburl.URL) string {
	if len(p.file.Basic) == 0 {
		return ""
	}
	login, ok := p.file.Basic[u.Origin()]
	if !ok && u.Scheme == "https" { // never the other way
		login, ok = p.file.Basic["http://"+u.Authority()]
	}
	if !ok {
		return ""
	}
	return login.Field()
}

// Field returns the value of the Authorization field.
func (b Basic) Field() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(b.User+":"+b.Password))
}

// Login returns what is known of how u's site asks for a login, which may be nothing.
func (p *Profile) Login(u *weburl.URL) Login {
	if i := slices.IndexFunc(p.file.Logins, func(l Login) bool { return l.Site == u.Site() }); i >= 0 {
		return p.file.Logins[i]
	}
	return Login{}
}
