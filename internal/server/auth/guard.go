package auth

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/internal/server/endpoint"
)

// A Route is a handler with the least role that may use it.
type Route struct {
	Method, Path string
	Role         Role
	Serve        func(http.ResponseWriter, *http.Request) error
}

// A Guard checks the credentials of requests, and sets the cookies that carry them.
type Guard struct {
	tokens     *Tokens
	consoleURL *url.URL
	replayURL  *url.URL
	ticketKey  []byte
}

// NewGuard returns a Guard for a console and its replay, which browsers reach at these URLs.
func NewGuard(ctx context.Context, tokens *Tokens, consoleURL, replayURL *url.URL) (*Guard, error) {
	key, err := ticketKeyOf(ctx, tokens.db)
	return &Guard{tokens: tokens, consoleURL: consoleURL, replayURL: replayURL, ticketKey: key}, err
}

type (
	tokenKey struct{}
	loginKey struct{} // to the id of one browser's login, since many may share a token
)

// TokenFrom returns the token that Authorize found in a request, or nil.
func TokenFrom(ctx context.Context) *Token {
	t, _ := ctx.Value(tokenKey{}).(*Token)
	return t
}

// Authorize checks that a request has at least this role. It returns the request with its token in the context, also with an error.
func (g *Guard) Authorize(r *http.Request, least Role) (*http.Request, error) {
	token, err := g.authenticate(r)
	if err != nil {
		return r, err
	}
	r = r.WithContext(context.WithValue(r.Context(), tokenKey{}, token))
	if login, err := r.Cookie(g.cookieName("login")); err == nil {
		r = r.WithContext(context.WithValue(r.Context(), loginKey{}, fmt.Sprintf("%.8x", hash(login.Value))))
	}
	switch {
	case least == Anonymous:
	case token == nil:
		return r, endpoint.Errorf(http.StatusUnauthorized,
			"Send a token, as `Authorization: Bearer TOKEN`. A curator can make one, and `copal serve --new-token` prints one.")
	case least == Curator && token.Role != Curator:
		return r, endpoint.Errorf(http.StatusForbidden, "A reader can only search and replay. Ask a curator.")
	}
	return r, nil
}

// authenticate returns the first valid token in a request, or nil.
func (g *Guard) authenticate(r *http.Request) (*Token, error) {
	var secrets []string
	if secret := bearerOf(r); secret != "" {
		secrets = append(secrets, secret)
	}
	for _, cookie := range r.CookiesNamed(g.cookieName("token")) { // an archived script may have set another
		secrets = append(secrets, cookie.Value)
	}
	for _, secret := range secrets {
		if token, err := g.tokens.BySecret(r.Context(), secret); token != nil || err != nil {
			return token, err
		}
	}
	return nil, nil
}

func bearerOf(r *http.Request) string {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return secret
	}
	return ""
}

// LogIn moves the token from a link or a form into a cookie, so that it leaves the address bar.
func (g *Guard) LogIn(w http.ResponseWriter, r *http.Request) error {
	secret := strings.TrimSpace(r.FormValue("token"))
	if _, pasted, isLink := strings.Cut(secret, "token="); isLink {
		secret = pasted
	}
	token, err := g.tokens.BySecret(r.Context(), secret)
	if err != nil {
		return err
	}
	if token == nil {
		return endpoint.Errorf(http.StatusUnauthorized, "That token is unknown, or has been revoked. Ask a curator for another.")
	}
	setCookie(w, g.cookieName("token"), secret, g.consoleURL)
	if _, err := r.Cookie(g.cookieName("login")); err != nil {
		setCookie(w, g.cookieName("login"), rand.Text(), g.consoleURL)
	}
	http.Redirect(w, r, ownPath(r.FormValue("next")), http.StatusSeeOther)
	return nil
}

var startsOwnPath = regexp.MustCompile(`^/[a-z?]`)

// ownPath returns the console's start for a target that may lead to another site.
func ownPath(target string) string {
	if !startsOwnPath.MatchString(target) || strings.Contains(strings.Split(target, "?")[0], `\`) {
		return "/"
	}
	return target
}

// LogOut deletes the token's cookie, and ends this browser's replay.
func (g *Guard) LogOut(w http.ResponseWriter, r *http.Request) error {
	if err := g.endTickets(r.Context()); err != nil {
		return err
	}
	setCookie(w, g.cookieName("token"), "", g.consoleURL)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

// cookieName includes the port, since cookies ignore ports and one machine may serve several consoles.
func (g *Guard) cookieName(purpose string) string { return "copal-" + purpose + g.consoleURL.Port() }

func setCookie(w http.ResponseWriter, name, value string, site *url.URL) {
	const year = 365 * 24 * 60 * 60
	cookie := &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: year,
		HttpOnly: true, Secure: site.Scheme == "https", SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}
