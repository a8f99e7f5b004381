package verdict

import (
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/capture/internal/yield"
	"github.com/copal-archive/copal/internal/classify/notice"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// The most letters of a shell that is not known to say that it waits.
const (
	shellText   = 40 // in all: the site's name too
	placeholder = 20 // in the place of its content
)

// A shell says how little a page shows of its own.
type shell int

const (
	noShell      shell = iota
	blankShell         // it shows nothing, a canvas or one word: its scripts may have done all that they were meant to
	waitingShell       // it says that its content is to come, or has an empty place for it
)

func (v *View) shell() shell {
	if v == nil {
		return noShell
	}
	o := v.read()
	if o == nil || o.Embeds > 0 || o.Fields > 2 || o.Refresh != nil && o.Refresh.Target != "" {
		return noShell
	}
	isUntouched := notice.Fold(v.Text) == notice.Fold(v.Source.Text)
	isUnfilled := isUntouched && o.HasMount && isPlaceholder(o.MountText) && notice.IsWithin(v.message, shellText)
	isOneWord := isUntouched && isPlaceholder(v.Text) && len(strings.Fields(v.Text)) == 1 && len(o.Headings)+o.Links == 0
	switch {
	case notice.IsWait(v.message), isUnfilled && o.Pictures+o.Fields+o.Canvases == 0:
		return waitingShell
	case (v.Text == "" || isOneWord) && o.Pictures+o.Fields == 0:
		return blankShell
	}
	return noShell
}

// isPlaceholder reports whether text is too little to be a sentence.
func isPlaceholder(text string) bool {
	return notice.IsWithin(text, placeholder) && !strings.ContainsAny(text, ".!?。")
}

// restsOn reports whether the page is left without its content, or without any style, for lack of x, which has failed.
func (c *Capture) restsOn(x *recorder.Exchange) bool {
	state, kind := x.State(), c.kindOf(x)
	if kind != recorder.Script && kind != recorder.Style && kind != recorder.Data || state.Decision.Anonymous {
		return false
	}
	if state.Own && state.Response != nil && c.View != nil && c.View.IsRendered { // the browser did without it
		return false
	}
	isRefused := state.Response != nil && slices.Contains(blockingStatuses, state.Response.Status)
	isOnlyOne := !c.hasLoaded(kind)
	if kind == recorder.Style && isRefused && isOnlyOne && x.Request.URL.Site() == c.Main.Request.URL.Site() {
		return true
	}
	shell := c.View.shell()
	switch {
	case shell == noShell:
		return false
	case kind == recorder.Style:
		return c.View.Text == "" && (c.View.Source.Text != "" || !c.View.Source.Scripted) // it hides its text, or is all style
	case kind == recorder.Data:
		return !state.Own && (shell == waitingShell || isRefused && c.View.outline.Canvases == 0)
	case shell == waitingShell:
		return isRefused || isOnlyOne || c.View.IsRendered
	}
	return isRefused && c.View.outline.Canvases == 0 || isOnlyOne && c.View.outline.Code == ""
}

// kindOf knows a script by the markup too: to an insecure origin, Chrome does not say what it asks for.
func (c *Capture) kindOf(x *recorder.Exchange) recorder.Kind {
	kind, url := x.State().Kind, x.Request.URL.String()
	isScript := func(ref extract.Ref) bool { return ref.Kind == extract.Script && ref.URL.String() == url }
	if kind == recorder.Data && c.View != nil && slices.ContainsFunc(c.View.Source.Refs, isScript) {
		return recorder.Script
	}
	return kind
}

// hasLoaded reports whether the page has got anything of a kind, trackers aside.
func (c *Capture) hasLoaded(kind recorder.Kind) bool {
	return slices.ContainsFunc(c.Exchanges, func(x *recorder.Exchange) bool {
		state := x.State()
		return state.Kind == kind && state.Failure == nil && state.Response.Status == http.StatusOK &&
			!slices.Contains(c.Check, x) && !yield.IsTracking(x, c.Main.Request.URL)
	})
}
