package browser

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
)

var sameSiteNames = map[http.SameSite]network.CookieSameSite{
	http.SameSiteStrictMode: network.CookieSameSiteStrict,
	http.SameSiteLaxMode:    network.CookieSameSiteLax,
	http.SameSiteNoneMode:   network.CookieSameSiteNone,
}

// SetCookies gives the tab cookies in the form of TabOptions.Cookies. One with a negative MaxAge is removed.
func (t *Tab) SetCookies(ctx context.Context, cookies []*http.Cookie) {
	ctx, done := t.withTimeout(ctx, housekeepingTimeout)
	defer done()
	var params []*network.CookieParam
	for _, c := range cookies {
		param := &network.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path,
			Secure: c.Secure, HTTPOnly: c.HttpOnly, SameSite: sameSiteNames[c.SameSite],
		}
		if strings.Contains(c.Domain, ":") {
			param.Domain = "[" + c.Domain + "]"
		}
		if c.MaxAge < 0 {
			param.Expires = 1
		} else if !c.Expires.IsZero() {
			param.Expires = cdp.TimeSinceEpoch(c.Expires.Unix())
		}
		params = append(params, param)
	}
	set := func(cookies ...*network.CookieParam) error {
		return send(t.instance.root, storage.SetCookies, storage.SetCookiesParams{Cookies: cookies, BrowserContextID: t.context}).wait(ctx)
	}
	if len(params) > 0 && set(params...) != nil {
		for _, param := range params { // one that Chrome dislikes spoils a whole batch
			_ = set(param)
		}
	}
}

// Cookies returns all that the tab's context holds, in the form of TabOptions.Cookies.
func (t *Tab) Cookies(ctx context.Context) ([]*http.Cookie, error) {
	ctx, done := t.withTimeout(ctx, housekeepingTimeout)
	defer done()
	result, err := send(t.instance.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: t.context})(ctx)
	if err != nil {
		return nil, err
	}
	var cookies []*http.Cookie
	for _, c := range result.Cookies {
		cookie := &http.Cookie{
			Name: c.Name, Value: c.Value, Domain: strings.Trim(c.Domain, "[]"), Path: c.Path, Secure: c.Secure, HttpOnly: c.HTTPOnly,
		}
		for mode, name := range sameSiteNames {
			if name == c.SameSite {
				cookie.SameSite = mode
			}
		}
		if !c.Session {
			cookie.Expires = time.Unix(int64(c.Expires), 0)
		}
		cookies = append(cookies, cookie)
	}
	return cookies, nil
}
