package browser

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"
)

// ClosePopups closes every window but the tab's own.
func (t *Tab) ClosePopups(ctx context.Context) {
	t.closeWindows(ctx, func(*window) bool { return true })
}

// Popups returns the documents of the windows that the page has opened, oldest first.
func (t *Tab) Popups() []*Frame {
	return slices.DeleteFunc(t.Frames(), func(f *Frame) bool { return !f.InPopup() || !f.Top() })
}

// HoldPopup keeps a popup on its document whenever the tab's navigation is blocked.
func (t *Tab) HoldPopup(ctx context.Context, popup *Frame) error {
	ctx, done := t.withTimeout(ctx, responseTimeout)
	defer done()
	return send(popup.window.session, fetch.Enable, fetch.EnableParams{
		Patterns: []*fetch.RequestPattern{{ResourceType: network.ResourceTypeDocument}},
	}).wait(ctx)
}

// ClosePopup closes the window of one of the Popups. Its name is free again by the time this returns.
func (t *Tab) ClosePopup(ctx context.Context, popup *Frame) {
	t.closeWindows(ctx, func(w *window) bool { return w == popup.window })
}

func (t *Tab) closeWindows(ctx context.Context, chosen func(*window) bool) {
	var closing []*window
	t.mu.Lock()
	for _, w := range t.windows {
		if w != t.main && chosen(w) {
			t.closeWindow(w)
			closing = append(closing, w)
		}
	}
	t.mu.Unlock()
	ctx, done := t.withTimeout(ctx, housekeepingTimeout)
	defer done()
	for _, w := range closing {
		select {
		case <-w.gone: // until then, window.open with its name would go into it, and be lost
		case <-ctx.Done():
		}
	}
}

// closeWindow needs t.mu.
func (t *Tab) closeWindow(w *window) {
	delete(t.windows, w.session)
	t.frames = slices.DeleteFunc(t.frames, func(f *Frame) bool { return f.window == w })
	send(t.instance.root, target.CloseTarget, target.CloseTargetParams{TargetID: w.target})
}
