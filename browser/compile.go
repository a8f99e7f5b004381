package browser

import (
	"context"

	cdpruntime "github.com/chromedp/cdproto/runtime"
)

// Blank loads an empty document, with the tab's scripts in it, and returns it.
func (t *Tab) Blank(ctx context.Context) (*Frame, error) {
	if err := t.Navigate(ctx, "data:text/html,", ""); err != nil {
		return nil, err
	}
	ctx, done := t.withTimeout(ctx, responseTimeout)
	defer done()
	// Chrome holds this until the navigation is over, and reports the new document first.
	if err := send(t.main.session, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: "0"}).wait(ctx); err != nil {
		return nil, err
	}
	frames := t.Frames()
	if len(frames) == 0 {
		return nil, ErrGone
	}
	return frames[len(frames)-1], nil
}

// Compile parses a script without running it, and returns its first syntax error, if it has one.
func (f *Frame) Compile(ctx context.Context, source string) (line int, problem string, err error) {
	ctx, done := f.tab.withTimeout(ctx, responseTimeout)
	defer done()
	result, err := send(f.window.session, cdpruntime.CompileScript, cdpruntime.CompileScriptParams{Expression: source})(ctx)
	if err != nil || result.ExceptionDetails == nil {
		return 0, "", err
	}
	return int(result.ExceptionDetails.LineNumber) + 1, result.ExceptionDetails.Exception.Description, nil
}
