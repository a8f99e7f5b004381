package guard

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/weburl"
)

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

// WithoutChosen drops from a page's changes to cookies those that its URL has chosen, as /?lang=ko does:
// such a link is a control too. One of the operator's own languages stays.
func WithoutChosen(changes, carried []*http.Cookie, page *weburl.URL, languages []string) []*http.Cookie {
	return slices.DeleteFunc(changes, func(c *http.Cookie) bool {
		isOwnLanguage := slices.ContainsFunc(languages, func(tag string) bool { return strings.EqualFold(tag, c.Value) })
		if isOwnLanguage || !sideeffect.IsChosenBy(c.Value, page) {
			return false
		}
		return sideeffect.IsPreferenceName(c.Name) || findCookie(carried, c) != nil || isLanguageTag(c.Value)
	})
}

func isLanguageTag(value string) bool {
	base, _, _ := strings.Cut(strings.ReplaceAll(value, "_", "-"), "-")
	_, err := language.ParseBase(base)
	return err == nil && len(base) == 2
}
