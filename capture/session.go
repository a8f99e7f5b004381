package capture

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	// bareForm is the most text, in bytes, of a page that is a login form and little else.
	bareForm = 800
	// maxComparisons is how many of an origin's pages are shown to a stranger, in search of one that differs.
	maxComparisons = 3
)

var loginWords = regexp.MustCompile(`(?i)(log|sign)[-_]?(in|on|up)\b|regist|passw|\b(sso|o?auth)\b`)

// sessionSigns holds, by origin, what the first pages have shown of how to tell that a login holds.
type sessionSigns struct{ byOrigin sync.Map }

type originSigns struct {
	mu          sync.Mutex // held during a comparison, whose requests have deadlines
	comparisons int
	signs       *profile.Signs
}

// signsOfOrigin returns what tells a member from a stranger on the page's origin. If nothing does yet, it may try this page.
func (j *job) signsOfOrigin(ctx context.Context, mayCompare bool) *profile.Signs {
	u := j.main.Request.URL
	if !j.hasLogin(u) {
		u, mayCompare = j.url, false
	}
	stored, _ := j.sessions.byOrigin.LoadOrStore(u.Origin(), new(originSigns))
	origin := stored.(*originSigns)
	origin.mu.Lock()
	defer origin.mu.Unlock()
	if !mayCompare || origin.signs != nil || origin.comparisons == maxComparisons {
		return origin.signs
	}
	if j.main.State().Head.Status == http.StatusOK && j.post == nil && j.guard.wouldGetLogin(u) && j.isWebPage(ctx) {
		origin.comparisons++
		found, _ := j.compareSessions(ctx, u, j.visit.Credentials, j.jar) // with an error, nothing is found
		origin.signs, j.result.Learned = found.signs, append(j.result.Learned, found.facts...)
		j.guard.evidence.Add(found.facts)
	}
	return origin.signs
}

// checkSession finds out whether a site that Copal is logged in to has stopped knowing it.
// The page can only raise the suspicion: a page that is known to differ for strangers decides.
func (j *job) checkSession(ctx context.Context) {
	if !j.hasLogin(j.url) || j.replay != nil || j.sitting != nil || j.request.Index || j.main.State().Head == nil || j.refusal != "" {
		return
	}
	login := j.profile.Login(j.url)
	wall := j.loginWall(ctx, login)
	if j.page.Anonymous {
		j.wall = wall
		return
	}
	isLoneSeed := j.request.Seed && !j.profile.Covers(j.url) // with a header, there may be no later page to use the signs
	signs, markup := j.signsOfOrigin(ctx, wall == "" && !isLoneSeed), j.completion.parse(ctx, j.main)
	suspicion := wall
	switch {
	case wall != "":
	case j.main.State().Head.Status == http.StatusForbidden:
		suspicion = describeStatus(http.StatusForbidden)
	case looksLoggedOut(markup, signs), looksLoggedOut(markup, login.Signs), signs == nil && j.request.Seed:
		suspicion, login.Private = "it is shown as to a stranger", "" // no member is known to have been let in there
	default:
		return
	}
	if login.Signs == nil && login.Private != "" {
		login.Signs = &profile.Signs{Page: login.Private}
	}
	switch holds, isKnown := j.sessionHolds(ctx, signs, login.Signs); {
	case holds && wall != "":
		j.wall = wall + ", though the profile is still logged in"
	case holds, !isKnown && wall == "":
	default:
		j.result.SessionLost = j.url.String() + ": " + suspicion
		j.wall = suspicion + ", so the profile seems to be logged out (`copal login` renews it)"
	}
}

// loginWall returns how the page asks for a login in place of what was wanted, if it does.
func (j *job) loginWall(ctx context.Context, login profile.Login) string {
	form, _ := weburl.Parse(login.Form)
	isLoginPage := func(u *weburl.URL) bool { return isForm(u, form) || loginWords.MatchString(u.Target) }
	if isLoginPage(j.url) {
		return ""
	}
	final, markup := j.main.Request.URL, j.completion.parse(ctx, j.main)
	// A page may have a form in a corner, and one for changing the password has several fields.
	showsForm := markup.Passwords == 1 && (isLoginPage(final) || form != nil && final.Path() == form.Path())
	sentToForm := final.String() != j.url.String() && (isForm(final, form) || showsForm)
	movedToForm := j.shownAt != nil && j.shownAt.Target != j.url.Target && j.shownAt.Target != final.Target && isLoginPage(j.shownAt)
	switch {
	case j.main.State().Head.Status == http.StatusUnauthorized:
		return describeStatus(http.StatusUnauthorized)
	case sentToForm, movedToForm, isBareForm(markup), j.shown != nil && isBareForm(j.shown):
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

// sessionHolds asks again for the pages that have told a member from a stranger. One that still does is enough.
func (j *job) sessionHolds(ctx context.Context, witnesses ...*profile.Signs) (holds, isKnown bool) {
	for _, signs := range witnesses {
		if signs == nil {
			continue
		}
		u, err := weburl.Parse(signs.Page)
		if err != nil {
			continue
		}
		seen, err := j.probe(ctx, u, j.visit.Credentials, j.jar)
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
