package botwall

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/classify/notice"
	"github.com/copal-archive/copal/internal/classify/outline"
)

const (
	bareText  = 400 // letters
	bareLinks = 2
	// LongestRefresh is the longest delay of a check's refresh.
	LongestRefresh = 10 * time.Second
	// loopLoads is how many loads of one page show that it never stops reloading.
	loopLoads = 4
)

var (
	setsCookie = regexp.MustCompile(`\.cookie\s*=[^=]`)
	reloads    = regexp.MustCompile(`location\.reload\(|history\.go\(0\)|location(\.href)?\s*(=|\.replace\(|\.assign\()\s*(\w+\.)?location\b`)
	movesOn    = regexp.MustCompile(`location(\.href)?\s*(=[^=]|\.replace\(|\.assign\()`)
)

// IsBare reports whether the page gives its reader next to nothing to read, use or follow.
func (p *Page) IsBare() bool {
	o := p.Outline
	return o != nil && o.Links <= bareLinks && o.Embeds+o.Fields+o.Canvases == 0 && notice.IsWithin(p.Text, bareText)
}

// MayBeCheck reports whether p may be a check that a browser passes by itself, if it is given the time.
func MayBeCheck(p Page) bool {
	if p.Outline == nil || !p.Outline.Runs() && p.EarlyRefresh() == nil {
		return false
	}
	if Detect(p) != "" {
		return true
	}
	if topic := notice.Read(p.Title, p.Message); topic != "" && topic != notice.Wait {
		return false
	}
	code := p.Outline.Code
	storesAndLeaves := setsCookie.MatchString(code) && movesOn.MatchString(code) && p.isAllInline()
	return p.IsBare() && (IsRefusal(p.Status) || p.isUnlisted() && !p.Outline.HasMount || storesAndLeaves)
}

// unnamedWall tells a wall that no rule knows: by what it does, and then by what it says.
func (p *Page) unnamedWall() (reason string) {
	if p.Outline == nil {
		return ""
	}
	topic := notice.Read(p.Title, p.Message)
	if p.IsBare() && (topic == "" || topic == notice.Wait) { // an error message may reload itself too
		if reason := p.checkByBehavior(); reason != "" {
			return reason
		}
	}
	if p.Outline.Fields > 1 { // a form that has a CAPTCHA
		return ""
	}
	switch topic {
	case notice.Check:
		return "it only says that the visitor is being checked"
	case notice.Refusal:
		return "it only says that access is refused"
	default:
		return ""
	}
}

func (p *Page) checkByBehavior() (reason string) {
	o := p.Outline
	waits := notice.IsWait(p.Message) || p.Text == "" && o.Pictures == 0
	byScript, byRefresh := p.reloadsByScript(), p.reloadsByRefresh()
	switch {
	case byScript && setsCookie.MatchString(o.Code) && (waits || p.NoIndex || p.Status != http.StatusOK):
		return "it only sets a cookie and reloads itself"
	case (byScript || byRefresh) && waits, byScript && p.isUnlisted() && o.Pictures == 0, p.Loads >= loopLoads && (waits || !byRefresh):
		return "it only waits and reloads itself"
	case p.Status == http.StatusAccepted && o.Runs() && waits:
		return "it only asks its reader to wait for a check"
	}
	return ""
}

// isUnlisted reports whether the site wants the page neither found nor kept.
func (p *Page) isUnlisted() bool { return p.NoIndex && p.Header.HasToken("Cache-Control", "no-store") }

// isAllInline reports whether the page is no application's shell, whose content comes from its script files.
func (p *Page) isAllInline() bool {
	const smallestApplication = 1000 // bytes of code
	o := p.Outline
	if o.HasMount {
		return o.Scripts == 0 && len(o.Code) < smallestApplication
	}
	return o.Scripts == 0 || o.Scripts == 1 && p.Title == ""
}

func (p *Page) reloadsByScript() bool {
	code := p.Outline.Code
	address, _, _ := strings.Cut(p.Address, "?")
	namesItself := address != "" && slices.ContainsFunc([]string{`?`, `"`, `'`}, func(end string) bool {
		return strings.Contains(code, address+end)
	})
	return p.isAllInline() && (reloads.MatchString(code) || namesItself && movesOn.MatchString(code) && setsCookie.MatchString(code))
}

func (p *Page) reloadsByRefresh() bool {
	refresh := p.EarlyRefresh()
	return refresh != nil && (refresh.Target == "" || refresh.Target == p.Address)
}

// EarlyRefresh returns the refresh in the page's header or markup, if it comes as soon as a check's does.
func (p *Page) EarlyRefresh() *outline.Refresh {
	refresh := outline.ParseRefresh(p.Header.Get("Refresh"))
	if refresh == nil && p.Outline != nil {
		refresh = p.Outline.Refresh
	}
	if refresh == nil || refresh.Delay > LongestRefresh {
		return nil
	}
	return refresh
}
