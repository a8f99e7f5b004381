package behaviors

import (
	"context"
	"slices"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// frameShare is how many actions a frame may have ahead of the document around it.
const frameShare = 40

// progress is how far one behavior has got in one document.
type progress struct {
	actions     int
	done        bool
	paused      bool // until the other documents are done
	isWidget    bool // a frame from another site that was there from the start
	hasRecorded bool // it has been told what the capture did
	hasShared   bool // it has been told which controls to skip
	last        outcome
}

// A frameOrder says which document of a window has the next action.
type frameOrder struct {
	tab      *browser.Tab
	popup    *browser.Frame // nil for the tab's own window
	progress map[*browser.Frame]*progress
}

func newFrameOrder(tab *browser.Tab, popup *browser.Frame) *frameOrder {
	o := &frameOrder{tab: tab, popup: popup, progress: map[*browser.Frame]*progress{}}
	for _, frame := range o.frames() {
		o.progressOf(frame).isWidget = !frame.Top() && !isOnPageSite(tab, frame)
	}
	return o
}

func (o *frameOrder) frames() []*browser.Frame {
	return slices.DeleteFunc(o.tab.Frames(), func(frame *browser.Frame) bool {
		if o.popup == nil {
			return frame.InPopup()
		}
		return !frame.InWindowOf(o.popup)
	})
}

func (o *frameOrder) progressOf(frame *browser.Frame) *progress {
	if o.progress[frame] == nil {
		o.progress[frame] = &progress{done: !frame.Top() && isAdvertisement(o.tab, frame)}
	}
	return o.progress[frame]
}

// next returns the document with the best rank and, of those, the newest. It returns nil when all are done.
func (o *frameOrder) next() (best *browser.Frame, _ *progress) {
	for _, frame := range o.frames() {
		if !o.progressOf(frame).done && (best == nil || o.rank(frame) <= o.rank(best)) {
			best = frame
		}
	}
	return best, o.progress[best]
}

// rank puts first the site's own frames and those that an action has just brought, since the page's next action may remove them.
func (o *frameOrder) rank(frame *browser.Frame) int {
	switch p := o.progress[frame]; {
	case p.paused && frame.Top():
		return 4
	case frame.Top():
		return 1
	case p.actions < frameShare && !p.isWidget:
		return 0
	case p.actions < frameShare:
		return 2
	}
	return 3
}

// onlyUnlikelyLeft reports whether every document that is still being explored has tried all its likely controls.
func (o *frameOrder) onlyUnlikelyLeft(ctx context.Context) bool {
	for _, frame := range o.frames() {
		p := o.progressOf(frame)
		if p.done {
			continue
		}
		var unlikely bool
		if err := frame.Call(ctx, &unlikely, "onlyUnlikelyLeft"); err != nil || !unlikely || p.actions == 0 {
			return false
		}
	}
	return true
}

// resumeTop has the window's own document asked again.
func (o *frameOrder) resumeTop() {
	for frame, p := range o.progress {
		p.done = p.done && !frame.Top()
	}
}

// skipKnown leaves out the documents that are in known, but for the one to keep, and adds the others to it.
func (o *frameOrder) skipKnown(known map[*browser.Frame]bool, keep *browser.Frame) {
	for frame, p := range o.progress {
		p.done = p.done || known[frame] && frame != keep
		known[frame] = true
	}
}

func isAdvertisement(tab *browser.Tab, frame *browser.Frame) bool {
	origin, err := weburl.Parse(frame.Origin())
	return err == nil && slices.ContainsFunc(tab.Frames(), func(main *browser.Frame) bool {
		page, err := weburl.Parse(main.Origin())
		return main.Main() && err == nil && trackers.Match(origin, page)
	})
}

// isOnPageSite reports whether a document is from the same site as the tab's own.
func isOnPageSite(tab *browser.Tab, frame *browser.Frame) bool {
	return slices.ContainsFunc(tab.Frames(), func(main *browser.Frame) bool { return main.Main() && siteOf(main) == siteOf(frame) })
}

func siteOf(frame *browser.Frame) string {
	origin, err := weburl.Parse(frame.Origin())
	if err != nil {
		return frame.Origin() // an opaque one
	}
	return origin.Site()
}
