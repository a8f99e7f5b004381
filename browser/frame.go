package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	cdpruntime "github.com/chromedp/cdproto/runtime"
)

const (
	// responseTimeout is how long a page may keep its thread, if the caller's context does not end sooner.
	// A busy machine makes any task long, so it is the page's own time that should end the wait.
	responseTimeout = 10 * time.Minute
	longTask        = 5 * time.Second
	maxFrames       = 200
)

// A Frame is one document: the tab's own, a frame's or a popup's.
// When the frame navigates, its new document is another Frame.
type Frame struct {
	tab     *Tab
	window  *window
	id      cdp.FrameID
	context string
	origin  string
	quiet   bool // at its last tick it had nothing to do, and nothing has been asked of it since
}

// Frames returns the documents that exist now, oldest first.
func (t *Tab) Frames() []*Frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.frames = slices.DeleteFunc(t.frames, func(f *Frame) bool { return f.window.isGone() })
	return slices.Clone(t.frames[:min(len(t.frames), maxFrames)])
}

// Main reports whether f is the tab's own document.
func (f *Frame) Main() bool { return f.Top() && !f.InPopup() }

// Origin returns the origin of f's document, such as "https://example.com".
func (f *Frame) Origin() string { return f.origin }

// InPopup reports whether f is in a window that the page opened.
func (f *Frame) InPopup() bool { return f.window != f.tab.main }

// Top reports whether f is a window's own document.
func (f *Frame) Top() bool { return string(f.id) == string(f.window.target) }

// InWindowOf reports whether two documents are in the same window.
func (f *Frame) InWindowOf(other *Frame) bool { return f.window == other.window }

// trackFrames needs t.mu.
func (t *Tab) trackFrames(w *window, event *cdproto.Message) {
	params := decode[struct {
		Destroyed string `json:"executionContextUniqueId"`
		Created   struct {
			ID     string `json:"uniqueId"`
			Origin string `json:"origin"`
			Frame  struct {
				ID        cdp.FrameID `json:"frameId"`
				MainWorld bool        `json:"isDefault"`
			} `json:"auxData"`
		} `json:"context"`
	}](event)
	if params.Created.Frame.MainWorld {
		created := params.Created
		t.frames = append(t.frames, &Frame{tab: t, window: w, id: created.Frame.ID, context: created.ID, origin: created.Origin})
		t.requests.markActive()
	}
	t.frames = slices.DeleteFunc(t.frames, func(f *Frame) bool {
		return f.context == params.Destroyed || f.window == w && event.Method == cdproto.EventRuntimeExecutionContextsCleared
	})
}

// A ScriptError is an exception in a script that Copal ran in the page.
type ScriptError struct{ Description string }

func (e *ScriptError) Error() string { return e.Description }

// Call runs a function that one of the tab's scripts exposed, awaits it, and
// decodes its result into result, unless that is nil.
func (f *Frame) Call(ctx context.Context, result any, function string, args ...any) error {
	f.quiet = false
	return f.start(function, args...)(ctx, result)
}

// start sends a call, and returns a function that waits for it.
func (f *Frame) start(function string, args ...any) func(ctx context.Context, result any) error {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return func(context.Context, any) error { return err }
	}
	return f.evaluate(fmt.Sprintf("globalThis.__copal?.%s(...%s)", function, encoded))
}

func (f *Frame) evaluate(expression string) func(ctx context.Context, result any) error {
	sent := time.Now()
	evaluated := send(f.window.session, cdpruntime.Evaluate, cdpruntime.EvaluateParams{
		Expression: expression, UniqueContextID: f.context, ReturnByValue: new(true), AwaitPromise: new(true),
	})
	return func(ctx context.Context, result any) error {
		ctx, done := f.tab.withTimeout(ctx, responseTimeout)
		defer done()
		value, err := evaluated(ctx)
		switch {
		case errors.Is(ctx.Err(), context.DeadlineExceeded) && time.Since(sent) > longTask && err != nil:
			return ErrUnresponsive // it is why the caller's time ran out
		case err != nil:
			return err
		case value.ExceptionDetails != nil:
			return &ScriptError{value.Result.Description}
		case result == nil || len(value.Result.Value) == 0:
			return nil
		}
		if err := json.Unmarshal(value.Result.Value, result); err != nil {
			return &ScriptError{err.Error()} // the page has tampered with what the script relies on
		}
		return nil
	}
}

// IsRecoverable reports whether err concerns one frame or one call only, so that work on the tab can go on.
func IsRecoverable(err error) bool {
	_, inScript := errors.AsType[*ScriptError](err)
	return inScript || errors.Is(err, ErrGone)
}
