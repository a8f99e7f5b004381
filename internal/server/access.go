package server

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/copal-archive/copal/internal/server/desk"
)

type bearerKey struct{}

// bearerOf returns the token that a request was admitted with, or nil.
func bearerOf(ctx context.Context) *desk.Token {
	t, _ := ctx.Value(bearerKey{}).(*desk.Token)
	return t
}

// cookieName has the port in it, since cookies know of none, and one machine may serve several consoles.
func (c *Console) cookieName(purpose string) string { return "copal-" + purpose + c.own.Port() }

func (c *Console) admit(r *http.Request, least desk.Role) (*http.Request, error) {
	var secrets []string
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		secrets = append(secrets, secret)
	}
	for _, cookie := range r.CookiesNamed(c.cookieName("token")) { // an archived script may have set another
		secrets = append(secrets, cookie.Value)
	}
	var bearer *desk.Token
	for i := 0; i < len(secrets) && bearer == nil; i++ {
		bearer = c.desk.Bearer(r.Context(), secrets[i])
	}
	r = r.WithContext(context.WithValue(r.Context(), bearerKey{}, bearer))
	switch {
	case least == "":
	case bearer == nil:
		return r, desk.Problemf(http.StatusUnauthorized, "Send a token, as `Authorization: Bearer TOKEN`. A curator can make one, and `copal serve --new-token` prints one.")
	case least == desk.Curator && bearer.Role != desk.Curator:
		return r, desk.Problemf(http.StatusForbidden, "A reader can only search and replay. Ask a curator.")
	}
	return r, nil
}

func setCookie(w http.ResponseWriter, name, value string, site *url.URL) {
	const year = 365 * 24 * 60 * 60
	cookie := &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: year, HttpOnly: true, Secure: site.Scheme == "https", SameSite: http.SameSiteLaxMode}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

// logIn takes the token from a link or a form, and leaves it out of the address bar.
func (c *Console) logIn(w http.ResponseWriter, r *http.Request) error {
	secret := strings.TrimSpace(r.FormValue("token"))
	if _, pasted, isLink := strings.Cut(secret, "token="); isLink {
		secret = pasted
	}
	if c.desk.Bearer(r.Context(), secret) == nil {
		return desk.Problemf(http.StatusUnauthorized, "That token is unknown, or has been revoked. Ask a curator for another.")
	}
	setCookie(w, c.cookieName("token"), secret, c.own)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func (c *Console) logOut(w http.ResponseWriter, r *http.Request) error {
	setCookie(w, c.cookieName("token"), "", c.own)
	setCookie(w, c.cookieName("replay"), "", c.own) // which works where both have one host name
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}
