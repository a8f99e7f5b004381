package scope

import (
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Canon decides which URLs count as the same. It never changes one that is fetched or recorded.
type Canon struct {
	Ignore []string // query parameters to leave out besides the usual ones; a name may end in *
	Keep   []string // those of the usual ones that matter here
}

var (
	usuallyIgnored = strings.Fields(`phpsessid jsessionid aspsessionid* sessionid session_id sessid oscsid zenid cfid cftoken
		utm_* fbclid gclid gbraid wbraid dclid msclkid yclid igshid mc_cid mc_eid _ga _gl _hsenc _hsmi mkt_tok pk_campaign pk_kwd mtm_*`)
	// These names mean a session only with a value that looks like one.
	sessionParameter = regexp.MustCompile(`^(sid|s|session|sess)=[0-9a-f]{32}$`)
	sessionInPath    = regexp.MustCompile(`(?i);jsessionid=[^/?;]*|/\((?:[a-z]\([0-9a-z]{24}\))+\)`)
)

// Key returns the same for all URLs that count as the same.
func (c Canon) Key(u *weburl.URL) string {
	if !strings.ContainsAny(u.Target, "?;(") {
		return u.String()
	}
	path := u.Path()
	if !hasName(c.Keep, "jsessionid") {
		path = sessionInPath.ReplaceAllString(path, "")
	}
	parameters := slices.DeleteFunc(strings.Split(u.Query(), "&"), func(parameter string) bool {
		parameter = strings.ToLower(parameter)
		name := nameOf(parameter)
		ignored := hasName(usuallyIgnored, name) || hasName(c.Ignore, name) || sessionParameter.MatchString(parameter)
		return parameter == "" || ignored && !hasName(c.Keep, name)
	})
	if len(parameters) == 0 {
		return u.Origin() + path
	}
	// The values of one name keep their order, which may matter.
	slices.SortStableFunc(parameters, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return u.Origin() + path + "?" + strings.Join(parameters, "&")
}

func nameOf(parameter string) string {
	name, _, _ := strings.Cut(parameter, "=")
	return name
}

func hasName(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(strings.ToLower(pattern), "*")
		return name == prefix || open && strings.HasPrefix(name, prefix)
	})
}
