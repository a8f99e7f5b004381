package login

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// bareForm is the most text, in bytes, of a page that is a login form and little else.
const bareForm = 800

var loginWords = regexp.MustCompile(`(?i)(log|sign)[-_]?(in|on|up)\b|regist|passw|\b(sso|o?auth)\b`)

func loginWall(p Page, login profile.Login) string {
	form, _ := weburl.Parse(login.Form)
	isLoginPage := func(u *weburl.URL) bool { return isForm(u, form) || loginWords.MatchString(u.Target) }
	if isLoginPage(p.URL) {
		return ""
	}
	final, markup := p.Final, p.Markup
	// A page may have a form in a corner, and one for changing the password has several fields.
	showsForm := markup.Passwords == 1 && (isLoginPage(final) || form != nil && final.Path() == form.Path())
	sentToForm := final.String() != p.URL.String() && (isForm(final, form) || showsForm)
	moved := p.RenderedAt != nil && p.RenderedAt.Target != p.URL.Target && p.RenderedAt.Target != final.Target
	movedToForm := moved && isLoginPage(p.RenderedAt)
	switch {
	case p.Status == http.StatusUnauthorized:
		return pagelog.DescribeStatus(http.StatusUnauthorized)
	case sentToForm, movedToForm, isBareForm(markup), p.Rendered != nil && isBareForm(p.Rendered):
		return "it asks for a login"
	}
	return ""
}

// isForm reports whether u is where the password was asked for. On many sites only the query tells that from any other page.
func isForm(u, form *weburl.URL) bool {
	if form == nil || u.Origin() != form.Origin() || u.Path() != form.Path() {
		return false
	}
	if form.Query() == "" {
		return u.Path() != "/" && (u.Query() == "" || u.Ext() == "") // a script such as /index.php serves all pages
	}
	own := strings.Split(u.Query(), "&")
	return !slices.ContainsFunc(strings.Split(form.Query(), "&"), func(pair string) bool { return !slices.Contains(own, pair) })
}

func isBareForm(d *extract.Document) bool { return d.Passwords == 1 && len(d.Text) <= bareForm }
