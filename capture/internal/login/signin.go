package login

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/proxy"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

//go:embed login.js
var loginJS string

// A SignIn is one attempt to log in.
type SignIn struct {
	Prober
	URL            *weburl.URL
	User, Password string
	ByHand         bool // a person logs in, in a window
	PageTimeout    time.Duration
	Proxy          *recorder.UnrecordedProxy
	// OpenTab opens one whose requests go to the handler, and returns a function that closes it.
	OpenTab func(context.Context, proxy.Handler, browser.TabOptions) (*browser.Tab, func(), error)

	Landing Landing

	tab     *browser.Tab
	form    string // the page that asked for the password
	cookies []*http.Cookie
	storage map[string]profile.Storage
}

// A Landing is where a login has ended.
type Landing struct {
	URL, Text string
	Private   bool
}

// settleTime is how much page time each step of a form is given.
const settleTime = 5 * time.Second

// ByBasic checks the user and the password by HTTP Basic.
func (s *SignIn) ByBasic(ctx context.Context) (profile.File, error) {
	login := profile.Basic{User: s.User, Password: s.Password}
	seen, err := s.probe(ctx, s.URL, func(*weburl.URL) http1.Header {
		return http1.Header{{Name: "Authorization", Value: login.Field()}}
	}, nil)
	if err == nil && seen.status == http.StatusUnauthorized {
		err = errors.New("the server refuses this user and password")
	}
	return profile.File{Basic: map[string]profile.Basic{s.URL.Origin(): login}}, err
}

// InBrowser logs in through the site's form.
func (s *SignIn) InBrowser(ctx context.Context) (profile.File, error) {
	tab, closeTab, err := s.OpenTab(ctx, s.Proxy.Serve, browser.TabOptions{Traffic: s.Proxy, Scripts: []string{loginJS}})
	if err != nil {
		return profile.File{}, err
	}
	defer closeTab()
	s.tab, s.storage = tab, map[string]profile.Storage{}
	if err := tab.Navigate(ctx, s.URL.WithFragment(), ""); err != nil {
		return profile.File{}, err
	}
	if s.ByHand {
		err = WatchPerson(ctx, tab, func(ctx context.Context) error {
			_ = s.readSession(ctx) // a window may close at any moment
			return nil
		})
	} else {
		err = s.fillIn(ctx)
	}
	if err == nil && len(s.cookies)+len(s.storage) == 0 {
		err = errors.New("the site has set no cookie and stored nothing, so there is no session to save")
	}
	login := s.describe(ctx) // which may renew the cookies
	return profile.File{Cookies: s.cookies, Storage: s.storage, Logins: []profile.Login{login}}, err
}

// fillIn works a form of one step, or of two: the user, and then the password.
func (s *SignIn) fillIn(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.PageTimeout)
	defer cancel()
	const orByHand = ", or leave out --user to log in by hand"
	for step, sent := 0, false; ; step++ {
		if err := s.tab.Settle(ctx, settleTime); err != nil {
			return err
		}
		if err := s.readSession(ctx); err != nil {
			return err
		}
		frame := cmp.Or(s.frameWith(ctx, "password"), s.frameWith(ctx, "user"))
		switch asks := s.frameWith(ctx, "password") != nil; {
		case sent && asks:
			return errors.New("the site asks for the password again: check the user and the password" + orByHand)
		case sent:
			return nil
		case frame == nil || step == 2:
			return errors.New("found no form with a password: give the address of the form" + orByHand)
		default:
			sent = asks
		}
		for _, field := range [][2]string{{"user", s.User}, {"password", s.Password}} {
			var focused bool
			err := frame.Call(ctx, &focused, "focusLoginField", field[0])
			if focused {
				err = frame.Type(ctx, field[1])
			}
			if err != nil {
				return err
			}
		}
		if err := frame.Type(ctx, "\r"); err != nil && !browser.IsRecoverable(err) {
			return err
		}
	}
}

// frameWith passes over other sites' frames, which are not to get the password.
func (s *SignIn) frameWith(ctx context.Context, field string) *browser.Frame {
	frames := s.tab.Frames()
	at := slices.IndexFunc(frames, func(f *browser.Frame) (has bool) {
		origin, err := weburl.Parse(f.Origin())
		isOwn := err == nil && (f.Top() || origin.Site() == s.URL.Site())
		return isOwn && f.Call(ctx, &has, "hasLoginField", field) == nil && has
	})
	if at < 0 {
		return nil
	}
	return frames[at]
}

// readSession notes the session as it stands, since a window may close at any moment.
func (s *SignIn) readSession(ctx context.Context) error {
	asks := s.frameWith(ctx, "password") != nil
	for _, frame := range s.tab.Frames() {
		state, err := frame.State(ctx)
		u, notWeb := weburl.Parse(state.URL)
		if err != nil || notWeb != nil {
			continue
		}
		delete(s.storage, u.Origin())
		if len(state.Local)+len(state.Session) > 0 {
			s.storage[u.Origin()] = profile.Storage(state.Storage)
		}
		if frame.Main() && asks {
			s.form = cmp.Or(s.form, u.String())
		} else if frame.Main() {
			shown, _ := frame.Document(ctx) // it may have closed
			s.Landing = Landing{URL: u.String(), Text: strings.Join(strings.Fields(shown.Text), " ")}
		}
	}
	held, err := s.tab.Cookies(ctx)
	if err == nil {
		s.cookies = held
	}
	return err
}

// describe finds out whether the page that the login led to can later show that it still holds.
func (s *SignIn) describe(ctx context.Context) profile.Login {
	landing, err := weburl.Parse(s.Landing.URL)
	if err != nil {
		return profile.Login{Site: s.URL.Site(), Form: s.form}
	}
	login := profile.Login{Site: landing.Site(), Form: s.form}
	jar := cookies.New(s.cookies)
	member := func(u *weburl.URL) http1.Header { return http1.Header{{Name: "Cookie", Value: jar.Header(u)}} }
	found, err := s.compareSessions(ctx, landing, member, jar)
	if err != nil {
		return login
	}
	s.cookies, login.Signs = jar.All(), found.signs
	if found.private {
		login.Private = landing.String()
	}
	s.Landing.Private = found.private || found.signs != nil
	return login
}
