package browser

import (
	"cmp"
	"context"
	"fmt"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"
)

// ArrowRight is that key, for Frame.Type.
const ArrowRight = kb.ArrowRight

// A Point is a place in a frame's viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Hover moves the mouse to p, in two steps: tooltips ignore the first, as a mouse that only passes by.
func (f *Frame) Hover(ctx context.Context, p Point) error {
	if err := f.mouse(ctx, p, input.DispatchMouseEventParams{Type: "mouseMoved", X: 1}); err != nil {
		return err
	}
	return f.mouse(ctx, p, input.DispatchMouseEventParams{Type: "mouseMoved"})
}

// Click moves the mouse to p, and presses and releases its button.
func (f *Frame) Click(ctx context.Context, p Point) error {
	return f.mouse(ctx, p,
		input.DispatchMouseEventParams{Type: "mouseMoved"},
		input.DispatchMouseEventParams{Type: "mousePressed", Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1},
		input.DispatchMouseEventParams{Type: "mouseReleased", Button: input.MouseButtonLeft, ClickCount: 1},
	)
}

// DoubleClick clicks twice at p.
func (f *Frame) DoubleClick(ctx context.Context, p Point) error {
	if err := f.Click(ctx, p); err != nil {
		return err
	}
	return f.mouse(ctx, p,
		input.DispatchMouseEventParams{Type: "mousePressed", Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 2},
		input.DispatchMouseEventParams{Type: "mouseReleased", Button: input.MouseButtonLeft, ClickCount: 2},
	)
}

// Wheel turns the mouse's wheel over p.
func (f *Frame) Wheel(ctx context.Context, p, by Point) error {
	const nearZero = 1e-6 // Chrome wants both deltas, and a zero is left out of the message
	return f.mouse(ctx, p,
		input.DispatchMouseEventParams{Type: "mouseMoved"},
		input.DispatchMouseEventParams{Type: "mouseWheel", DeltaX: cmp.Or(by.X, nearZero), DeltaY: cmp.Or(by.Y, nearZero)},
	)
}

// Drag moves the mouse from p with its button held.
func (f *Frame) Drag(ctx context.Context, p, by Point) error {
	steps := []input.DispatchMouseEventParams{{Type: "mousePressed", Buttons: 1, ClickCount: 1}}
	for _, share := range []float64{0.1, 0.5, 1} {
		steps = append(steps, input.DispatchMouseEventParams{Type: "mouseMoved", Buttons: 1, X: by.X * share, Y: by.Y * share})
	}
	for _, step := range append(steps, input.DispatchMouseEventParams{Type: "mouseReleased", ClickCount: 1, X: by.X, Y: by.Y}) {
		step.Button = input.MouseButtonLeft
		if err := f.mouse(ctx, p, step); err != nil { // one by one, or Chrome merges the moves
			return err
		}
	}
	return nil
}

func (f *Frame) mouse(ctx context.Context, p Point, events ...input.DispatchMouseEventParams) error {
	ctx, done := f.tab.withTimeout(ctx, responseTimeout)
	defer done()
	origin, err := f.offset(ctx)
	if err != nil {
		return err
	}
	scale := 1.0
	if !f.InPopup() {
		scale = f.tab.scale // the mouse moves over what is drawn
	}
	var handled []func(context.Context) error
	for _, event := range events {
		event.X, event.Y = (event.X+origin.X+p.X)*scale, (event.Y+origin.Y+p.Y)*scale
		handled = append(handled, send(f.window.session, input.DispatchMouseEvent, event).wait)
	}
	return waitAll(ctx, handled)
}

// offset returns where f's viewport begins in its window's.
func (f *Frame) offset(ctx context.Context) (Point, error) {
	if f.Top() {
		return Point{}, nil
	}
	owner, err := send(f.window.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.id})(ctx)
	if err != nil {
		return Point{}, err
	}
	box, err := send(f.window.session, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: owner.BackendNodeID})(ctx)
	if err != nil {
		return Point{}, err
	}
	if box.Model == nil || len(box.Model.Content) < 2 {
		return Point{}, fmt.Errorf("it has no box: %w", ErrGone)
	}
	return Point{box.Model.Content[0], box.Model.Content[1]}, nil
}

// Type presses the keys of text, in whatever has the focus in f's window. "\r" is Enter, "\x1b" is Escape.
func (f *Frame) Type(ctx context.Context, text string) error {
	ctx, done := f.tab.withTimeout(ctx, responseTimeout)
	defer done()
	var handled []func(context.Context) error
	for _, key := range text {
		for _, event := range kb.Encode(key) {
			handled = append(handled, send(f.window.session, input.DispatchKeyEvent, *event).wait)
		}
	}
	return waitAll(ctx, handled)
}

func waitAll(ctx context.Context, replies []func(context.Context) error) error {
	for _, wait := range replies {
		if err := wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
