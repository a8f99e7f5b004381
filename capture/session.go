package capture

import (
	"context"
	"net/http"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/guard"
	"github.com/copal-archive/copal/capture/internal/login"
)

// checkSession finds out whether the page asks for a login, and whether the site has stopped knowing Copal's.
func (p *pageCapture) checkSession(ctx context.Context) error {
	if !p.hasLogin(p.url) || !p.isPage() || !p.hasResponse() || p.refusal != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.options.PageTimeout)
	defer cancel()
	page := login.Page{
		URL: p.url, Final: p.main.Request.URL, Status: p.main.State().Response.Status, Markup: p.fetcher.Parse(ctx, p.main),
		Rendered: p.rendered.markup, RenderedAt: p.rendered.location, Seed: p.request.Seed,
		Credentials: p.recording.Credentials, Jar: p.jar,
	}
	if p.page.Anonymous {
		p.wall = p.sessions.Wall(page)
		return nil
	}
	page.Comparable = page.Status == http.StatusOK && p.post == nil && p.guard.WouldGetLogin(page.Final) && p.isWebPage(ctx)
	session := p.sessions.Check(ctx, page)
	p.wall, p.result.SessionLost = session.Wall, session.Lost
	p.result.Learned = append(p.result.Learned, session.Facts...)
	p.evidence.Add(session.Facts)
	return nil
}

// cookieValues returns those that may be a login's, and so may stand in links as tokens.
func (p *pageCapture) cookieValues() (values []string) {
	if !p.hasLogin(p.url) {
		return nil
	}
	for _, cookie := range p.jar.All() {
		values = append(values, cookie.Value)
	}
	return values
}

// storage returns the profile's web storage, by origin.
func (p *pageCapture) storage() map[string]browser.Storage {
	byOrigin := map[string]browser.Storage{}
	if p.page.Anonymous {
		return byOrigin
	}
	for origin, stored := range p.profile.Storage() {
		byOrigin[origin] = browser.Storage(stored)
	}
	return byOrigin
}

// lastingCookies returns the changes to cookies that later pages are to see.
func (p *pageCapture) lastingCookies() []*http.Cookie {
	switch {
	case p.page.Anonymous:
		return nil
	case p.request.Seed:
		return p.jar.Changes()
	}
	return guard.WithoutChosen(p.jar.Changes(), p.request.Cookies, p.url, p.device.Languages)
}
