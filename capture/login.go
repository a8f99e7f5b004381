package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/copal-archive/copal/capture/internal/login"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Login says how to log in to a site.
type Login struct {
	URL            string
	User, Password string // without them, a person logs in, for which the Capturer must be Visible
	Basic          bool   // the server asks for them by HTTP Basic, and has no form
}

// A LoginResult is where a login has ended.
type LoginResult struct {
	URL, Text string
	Private   bool // anonymous visitors are not let in there, or are shown something else, which shows that the login has worked
}

// Login logs in, and adds the session to the profile at path. Nothing of it is recorded.
func (c *Capturer) Login(ctx context.Context, l Login, path string) (LoginResult, error) {
	u, err := weburl.Parse(l.URL)
	if err != nil {
		return LoginResult{}, err
	}
	if !l.Basic && c.pool == nil {
		return LoginResult{}, errors.New("a login through a form needs the browser: choose another mode than classic")
	}
	saved, err := profile.Open(path)
	if err != nil {
		return LoginResult{}, err
	}
	s := &login.SignIn{
		Prober: c.sessions.Prober, URL: u, User: l.User, Password: l.Password, ByHand: c.options.Visible,
		PageTimeout: c.options.PageTimeout, Proxy: c.recorder.UnrecordedProxy(), OpenTab: c.openTab,
	}
	logIn := s.InBrowser
	if l.Basic {
		logIn = s.ByBasic
	}
	session, err := logIn(ctx)
	if err != nil {
		refusal := s.Proxy.Refusal()
		return LoginResult{}, fmt.Errorf("logging in at %s: %w", u, cmp.Or(refusal, err))
	}
	saved.Add(session)
	return LoginResult(s.Landing), saved.Save(path)
}
