package capture

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// preferenceFact, and then a control's name, says that it changes a stored preference.
const preferenceFact = "preference "

// traces follows what exploring stores in the browser, so that none of it reaches later pages.
type traces struct {
	*watch
	job *job
	tab *browser.Tab

	lasting    *cookies.Jar // as before the first control, with renewals and a gate's; nil until then
	held       []*http.Cookie
	settings   map[string]string // in the localStorage of the present control's frame
	exchanges  int               // before the present control
	passedGate bool
	known      []string // facts
}

// BeforeUse implements behaviors.Supervisor.
func (t *traces) BeforeUse(ctx context.Context, c behaviors.Control) (refusal string) {
	if t.lasting == nil {
		t.held, _ = t.tab.Cookies(ctx) // a tab that fails here fails its next step too
		t.lasting, t.known = cookies.New(t.held), t.job.knownFacts()
	}
	if slices.Contains(t.known, preferenceFact+c.Name) && !c.Gate {
		return "it changes a stored preference, and was tried on an earlier page"
	}
	if !c.Reads && t.hasLoggedInSocket() {
		return "the page is logged in over a WebSocket, whose messages cannot be judged"
	}
	t.settings, _ = c.Frame.Settings(ctx) // a sandboxed frame has none
	t.exchanges = t.counted
	return ""
}

// AfterUse implements behaviors.Supervisor.
func (t *traces) AfterUse(ctx context.Context, c behaviors.Control, gains int) (remark string) {
	now, err := t.tab.Cookies(ctx)
	if err != nil {
		return ""
	}
	before := t.held
	renewed, set := splitChanges(before, now)
	t.held = now
	t.lasting.Apply(renewed)

	stored := map[string]string{}
	for _, cookie := range set {
		stored[cookie.Name] = cookie.Value
	}
	settings, _ := c.Frame.Settings(ctx)
	for key, value := range settings {
		if t.settings[key] != value {
			stored[key] = value
		}
	}
	switch {
	case c.Gate && !t.passedGate && len(set) > 0:
		t.passedGate = true
		t.lasting.Apply(set)
		return "its cookies are kept for later pages"
	case c.Reads || !t.hasSwitched() && !t.isPreference(stored, gains):
		return ""
	}
	if fact := preferenceFact + c.Name; !slices.Contains(t.job.result.Learned, fact) {
		t.job.result.Learned = append(t.job.result.Learned, fact)
	}
	t.undo(ctx, set, before)
	return "it changes a stored preference"
}

// isPreference reports whether what a control has stored is a reader's choice.
func (t *traces) isPreference(stored map[string]string, gains int) bool {
	for name, value := range stored {
		if sideeffect.IsSessionValue(value) || strings.Count(value, ".") > 2 { // a visitor's id, or a counter of analytics
			continue
		}
		isChosen := func(x *recorder.Exchange) bool { return sideeffect.IsChosenBy(value, x.Request.URL) }
		if sideeffect.IsPreferenceName(name) || gains == 0 && isWord(value) || slices.ContainsFunc(t.visit.Exchanges(t.exchanges), isChosen) && gains <= 1 {
			return true
		}
	}
	return false
}

func isWord(value string) bool {
	const longest = 20
	return value != "" && len(value) <= longest && !strings.ContainsAny(value, "0123456789")
}

// undo gives the tab back the cookies that a preference has replaced, so that the rest of this page is not changed either.
func (t *traces) undo(ctx context.Context, set, before []*http.Cookie) {
	var restored []*http.Cookie
	for _, cookie := range set {
		old := findCookie(before, cookie)
		if old == nil {
			old = &http.Cookie{Name: cookie.Name, Domain: cookie.Domain, Path: cookie.Path, Secure: cookie.Secure, MaxAge: -1}
		}
		restored = append(restored, old)
	}
	if len(restored) > 0 {
		t.tab.SetCookies(ctx, restored)
		t.held, _ = t.tab.Cookies(ctx)
	}
}

func (t *traces) hasLoggedInSocket() bool {
	if t.anonymous || !t.isLoggedIn(t.job.url) {
		return false
	}
	return slices.ContainsFunc(t.visit.Exchanges(0), func(x *recorder.Exchange) bool {
		state := x.State()
		return state.Kind == recorder.Socket && state.Failure == nil && t.watches(x.Request.URL)
	})
}

// keepCookies leaves in the page's jar those that are to outlast the tab.
func (t *traces) keepCookies(ctx context.Context) error {
	now, err := t.tab.Cookies(ctx)
	if err != nil {
		return err
	}
	if t.lasting != nil {
		renewed, _ := splitChanges(t.held, now)
		t.lasting.Apply(renewed)
		now = t.lasting.All()
	}
	t.job.jar.Replace(now)
	return nil
}

// splitChanges parts a session's renewals, where an id replaces an id, from all other changes to cookies.
func splitChanges(before, now []*http.Cookie) (renewed, set []*http.Cookie) {
	jar := cookies.New(before)
	jar.Replace(now)
	for _, cookie := range jar.Changes() {
		old := findCookie(before, cookie)
		if old != nil && cookie.MaxAge >= 0 && (old.Value == cookie.Value || isRenewal(old, cookie)) {
			renewed = append(renewed, cookie)
		} else {
			set = append(set, cookie)
		}
	}
	return renewed, set
}

func isRenewal(old, now *http.Cookie) bool {
	if sideeffect.IsPreferenceName(now.Name) {
		return false
	}
	return sideeffect.IsSessionName(now.Name) || sideeffect.IsSessionValue(old.Value) && sideeffect.IsSessionValue(now.Value)
}

func findCookie(among []*http.Cookie, like *http.Cookie) *http.Cookie {
	for _, c := range among {
		if c.Name == like.Name && c.Domain == like.Domain && c.Path == like.Path {
			return c
		}
	}
	return nil
}

// lastingCookies returns the changes to cookies that later pages are to see.
// A link such as ?lang=ko is a control too, so what it chooses ends with its page, unless it is the operator's language.
func (j *job) lastingCookies() []*http.Cookie {
	if j.page.Anonymous {
		return nil
	}
	changes := j.jar.Changes()
	if j.request.Seed {
		return changes
	}
	return slices.DeleteFunc(changes, func(c *http.Cookie) bool {
		isOwnLanguage := slices.ContainsFunc(j.device.Languages, func(tag string) bool { return strings.EqualFold(tag, c.Value) })
		if isOwnLanguage || !sideeffect.IsChosenBy(c.Value, j.url) {
			return false
		}
		return sideeffect.IsPreferenceName(c.Name) || findCookie(j.request.Cookies, c) != nil || isLanguageTag(c.Value)
	})
}

func isLanguageTag(value string) bool {
	base, _, _ := strings.Cut(strings.ReplaceAll(value, "_", "-"), "-")
	_, err := language.ParseBase(base)
	return err == nil && len(base) == 2
}
