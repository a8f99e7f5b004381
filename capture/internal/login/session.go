// Package login logs in to a site, and notices when the session is lost.
package login

import (
	"context"
	"net/http"
	"sync"

	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxComparisons is how many of an origin's pages are asked for without the login, in search of one that differs.
const maxComparisons = 3

// A SessionChecker notices when a site has stopped knowing the login. It is safe for concurrent use.
type SessionChecker struct {
	Prober
	Profile *profile.Profile

	byOrigin sync.Map // of *originSigns
}

// originSigns is what an origin's first pages have shown of how to tell that a login holds.
type originSigns struct {
	mu          sync.Mutex // held during a comparison, whose requests have deadlines
	comparisons int
	signs       *profile.Signs
}

// A Page is one that was asked for on a site with a login.
type Page struct {
	URL, Final *weburl.URL // before and after redirects
	Status     int
	Markup     *extract.Document
	Rendered   *extract.Document // as the browser showed it, if it did
	RenderedAt *weburl.URL       // where its scripts had moved it to by then
	Seed       bool
	Comparable bool // it is a web page that only reads, and may be asked for again

	Credentials func(*weburl.URL) http1.Header
	Jar         *cookies.Jar
}

// A Session is what a page has shown of the login.
type Session struct {
	Wall  string // how the page asks for a login, if it does
	Lost  string // why the login has ended, if it has
	Facts []string
}

// Wall returns how a page asks for a login in place of what was wanted, if it does.
func (c *SessionChecker) Wall(p Page) string { return loginWall(p, c.Profile.Login(p.URL)) }

// Check finds out whether the login still holds. The page can only raise the suspicion:
// a page that is known to differ for anonymous visitors decides.
func (c *SessionChecker) Check(ctx context.Context, p Page) (session Session) {
	login, wall := c.Profile.Login(p.URL), c.Wall(p)
	isLoneSeed := p.Seed && !c.Profile.Covers(p.URL) // with a header, there may be no later page to use the signs
	p.Comparable = p.Comparable && wall == "" && !isLoneSeed
	signs, facts := c.signsOfOrigin(ctx, p)
	session.Facts = facts

	suspicion := wall
	switch {
	case wall != "":
	case p.Status == http.StatusForbidden:
		suspicion = pagelog.DescribeStatus(p.Status)
	case looksLoggedOut(p.Markup, signs), looksLoggedOut(p.Markup, login.Signs), signs == nil && p.Seed:
		suspicion = "it is shown as to a stranger"
		login.Private = "" // no member is known to have been let in there
	default:
		return session
	}
	if login.Signs == nil && login.Private != "" {
		login.Signs = &profile.Signs{Page: login.Private}
	}
	switch holds, isKnown := c.sessionHolds(ctx, p, signs, login.Signs); {
	case holds && wall != "":
		session.Wall = wall + ", though the profile is still logged in"
	case holds, !isKnown && wall == "":
	default:
		session.Lost = p.URL.String() + ": " + suspicion
		session.Wall = suspicion + ", so the profile seems to be logged out (`copal login` renews it)"
	}
	return session
}

// signsOfOrigin returns what tells a member from an anonymous visitor on p's origin. If nothing does yet, it may try p.
func (c *SessionChecker) signsOfOrigin(ctx context.Context, p Page) (signs *profile.Signs, facts []string) {
	u := p.URL
	if p.Comparable {
		u = p.Final
	}
	stored, _ := c.byOrigin.LoadOrStore(u.Origin(), new(originSigns))
	origin := stored.(*originSigns)
	origin.mu.Lock()
	defer origin.mu.Unlock()
	if !p.Comparable || origin.signs != nil || origin.comparisons == maxComparisons {
		return origin.signs, nil
	}
	origin.comparisons++
	found, _ := c.compareSessions(ctx, u, p.Credentials, p.Jar) // with an error, nothing is found
	origin.signs = found.signs
	return found.signs, found.facts
}

// looksLoggedOut reports whether a page has the site's usual links, but not those of one who is logged in.
func looksLoggedOut(d *extract.Document, signs *profile.Signs) bool {
	if signs == nil {
		return false
	}
	labels := labelsOf(d)
	if len(signs.Member) == 0 {
		return shareOf(signs.Stranger, labels) > 0.5
	}
	return shareOf(signs.Member, labels) < 0.25 && (shareOf(signs.Stranger, labels) > 0 || shareOf(signs.Common, labels) > 0)
}

// sessionHolds asks again for the pages that have told a member from an anonymous visitor. One that still does is enough.
func (c *SessionChecker) sessionHolds(ctx context.Context, p Page, witnesses ...*profile.Signs) (holds, isKnown bool) {
	for _, signs := range witnesses {
		if signs == nil {
			continue
		}
		u, err := weburl.Parse(signs.Page)
		if err != nil {
			continue
		}
		seen, err := c.probe(ctx, u, p.Credentials, p.Jar)
		if err != nil || seen.status == http.StatusNotFound {
			continue
		}
		labels := labelsOf(seen.markup)
		asMember, asStranger := shareOf(signs.Member, labels), shareOf(signs.Stranger, labels)
		if seen.isOpen() && (asMember > asStranger || len(signs.Member) == 0 && asStranger < 0.5) {
			return true, true
		}
		isKnown = true
	}
	return false, isKnown
}
