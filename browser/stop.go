package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	cdpruntime "github.com/chromedp/cdproto/runtime"
)

// StopScripts ends the script that is running and lets no other of the page's run, so that a page that hangs can still be read.
func (t *Tab) StopScripts(ctx context.Context) error {
	ctx, done := t.withTimeout(ctx, housekeepingTimeout)
	defer done()
	send(t.main.session, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	for !t.responds(ctx) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		send(t.main.session, cdpruntime.TerminateExecution, cdp.Empty{})
	}
	t.responds(ctx) // a termination that came too late ends the next script, which is this one
	return nil
}

// responds reports whether the page's thread takes a task at once.
func (t *Tab) responds(ctx context.Context) bool {
	const atOnce = 300 * time.Millisecond
	ctx, done := t.withTimeout(ctx, atOnce)
	defer done()
	err := send(t.main.session, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: "0"}).wait(ctx)
	return err == nil || errors.Is(err, ErrGone)
}
