package capture

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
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

// A Login says how to log in to a site.
type Login struct {
	URL            string
	User, Password string // without them, a person logs in, for which the Capturer must be Visible
	Basic          bool   // the server asks for them by HTTP Basic, and has no form
}

// A Landing is where a login has ended.
type Landing struct {
	URL, Text string
	Private   bool // strangers are not let in there, or are shown something else, which shows that the login has worked
}

// Login logs in, and adds the session to the profile at path. Nothing of it is recorded.
func (c *Capturer) Login(ctx context.Context, l Login, path string) (Landing, error) {
	u, err := weburl.Parse(l.URL)
	if err != nil {
		return Landing{}, err
	}
	saved, err := profile.Open(path)
	if err != nil {
		return Landing{}, err
	}
	s := &signIn{Login: l, Capturer: c, url: u, passage: c.recorder.UnrecordedProxy(), storage: map[string]profile.Storage{}}
	take := s.inBrowser
	if l.Basic {
		take = s.byBasic
	}
	session, err := take(ctx)
	if err != nil {
		return Landing{}, fmt.Errorf("logging in at %s: %w", u, cmp.Or(s.passage.Refusal(), err))
	}
	saved.Add(session)
	return s.landing, saved.Save(path)
}

// A signIn is a Login under way.
type signIn struct {
	*Capturer
	Login
	url     *weburl.URL
	passage *recorder.UnrecordedProxy
	tab     *browser.Tab

	form    string // the page that asked for the password
	landing Landing
	cookies []*http.Cookie
	storage map[string]profile.Storage
}

func (s *signIn) byBasic(ctx context.Context) (profile.File, error) {
	login := profile.Basic{User: s.User, Password: s.Password}
	seen, err := s.probe(ctx, s.url, func(*weburl.URL) http1.Header {
		return http1.Header{{Name: "Authorization", Value: login.Field()}}
	}, nil)
	if err == nil && seen.status == http.StatusUnauthorized {
		err = errors.New("the server refuses this user and password")
	}
	return profile.File{Basic: map[string]profile.Basic{s.url.Origin(): login}}, err
}

func (s *signIn) inBrowser(ctx context.Context) (profile.File, error) {
	listener, err := proxy.Listen(s.identity, s.passage.Serve)
	if err != nil {
		return profile.File{}, err
	}
	defer s.client.BlockOwnListener(listener.Address())()
	defer listener.Close()
	s.tab, err = s.pool.Open(ctx, browser.TabOptions{Proxy: listener.Address().String(), Traffic: s.passage, Device: s.device, Scripts: []string{loginJS}})
	if err != nil {
		return profile.File{}, err
	}
	defer s.tab.Close()
	if err = s.tab.Navigate(ctx, s.url.WithFragment(), ""); err == nil && s.options.Visible {
		err = watchPerson(ctx, s.tab, s.look)
	} else if err == nil {
		err = s.fillIn(ctx)
	}
	if err == nil && len(s.cookies)+len(s.storage) == 0 {
		err = errors.New("the site has set no cookie and stored nothing, so there is no session to save")
	}
	login := s.describe(ctx) // which may renew the cookies
	return profile.File{Cookies: s.cookies, Storage: s.storage, Logins: []profile.Login{login}}, err
}

// fillIn works a form of one step, or of two: the user, and then the password.
func (s *signIn) fillIn(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.options.PageTimeout)
	defer cancel()
	for step, sent := 0, false; ; step++ {
		if err := errors.Join(s.tab.Settle(ctx, firstLook), s.look(ctx)); err != nil {
			return err
		}
		frame := cmp.Or(s.frameWith(ctx, "password"), s.frameWith(ctx, "user"))
		switch asks := s.frameWith(ctx, "password") != nil; {
		case sent && asks:
			return errors.New("the site asks for the password again: check the user and the password, or leave out --user to log in by hand")
		case sent:
			return nil
		case frame == nil || step == 2:
			return errors.New("found no form with a password: give the address of the form, or leave out --user to log in by hand")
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
		if err := frame.Type(ctx, "\r"); err != nil && !browser.Passing(err) {
			return err
		}
	}
}

// frameWith passes over strangers' frames, which are not to get the password.
func (s *signIn) frameWith(ctx context.Context, field string) *browser.Frame {
	frames := s.tab.Frames()
	at := slices.IndexFunc(frames, func(f *browser.Frame) (has bool) {
		origin, err := weburl.Parse(f.Origin())
		return err == nil && (f.Top() || origin.Site() == s.url.Site()) && f.Call(ctx, &has, "hasLoginField", field) == nil && has
	})
	if at < 0 {
		return nil
	}
	return frames[at]
}

// look takes down the session as it stands, since a window may close at any moment.
func (s *signIn) look(ctx context.Context) error {
	asks := s.frameWith(ctx, "password") != nil
	for _, frame := range s.tab.Frames() {
		state, err := frame.State(ctx)
		u, notWeb := weburl.Parse(state.URL)
		if err != nil || notWeb != nil {
			continue
		}
		if delete(s.storage, u.Origin()); len(state.Local)+len(state.Session) > 0 {
			s.storage[u.Origin()] = profile.Storage(state.Storage)
		}
		if frame.Main() && asks {
			s.form = cmp.Or(s.form, u.String())
		} else if frame.Main() {
			shown, _ := frame.Document(ctx) // it may have closed
			s.landing = Landing{URL: u.String(), Text: strings.Join(strings.Fields(shown.Text), " ")}
		}
	}
	held, err := s.tab.Cookies(ctx)
	if err == nil {
		s.cookies = held
	}
	return err
}

// describe finds out whether the page that the login led to can later show that it still holds.
func (s *signIn) describe(ctx context.Context) profile.Login {
	landing, err := weburl.Parse(s.landing.URL)
	if err != nil {
		return profile.Login{Site: s.url.Site(), Form: s.form}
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
	s.landing.Private = found.private || found.signs != nil
	return login
}

// watchPerson calls look again and again until the person has closed the last window.
func watchPerson(ctx context.Context, tab *browser.Tab, look func(context.Context) error) error {
	const glance = 250 * time.Millisecond
	for {
		err := look(ctx)
		if tab.Deserted() {
			return nil
		} else if _, fatal := errors.AsType[fatalError](err); fatal {
			return err
		}
		select {
		case <-time.After(glance):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
