package login

import (
	"context"
	"time"

	"github.com/copal-archive/copal/browser"
)

// WatchPerson calls look again and again until the person has closed the last window, or look fails.
func WatchPerson(ctx context.Context, tab *browser.Tab, look func(context.Context) error) error {
	const interval = 250 * time.Millisecond
	for {
		err := look(ctx)
		if tab.AllWindowsClosed() {
			return nil
		}
		if err != nil {
			return err
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
