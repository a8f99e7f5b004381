package browser

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

// ClosePopups closes every window but the tab's own.
func (t *Tab) ClosePopups(ctx context.Context) {
	var closing []reply[cdp.Empty]
	t.mu.Lock()
	for _, w := range t.windows {
		if w != t.main {
			closing = append(closing, t.closeWindow(w))
		}
	}
	t.mu.Unlock()
	ctx, done := t.withTimeout(ctx, housekeepingTimeout)
	defer done()
	for _, closed := range closing {
		_ = closed.wait(ctx) // it may have closed itself
	}
}

// closeWindow needs t.mu.
func (t *Tab) closeWindow(w *window) reply[cdp.Empty] {
	delete(t.windows, w.session)
	t.frames = slices.DeleteFunc(t.frames, func(f *Frame) bool { return f.window == w })
	return send(t.instance.root, target.CloseTarget, target.CloseTargetParams{TargetID: w.target})
}
