package browser

import (
	"context"
	"slices"
	"time"
)

// Activity says what a page may still do by itself.
type Activity struct {
	Working  bool // it is loading or computing, or has a worker that may be
	HasTimer bool
}

// Activity looks at the page once, and leaves its clock alone.
func (t *Tab) Activity(ctx context.Context) (Activity, error) {
	result, err := t.tick(ctx, tickRequest{})
	if err != nil {
		return Activity{}, err
	}
	busyUntil, _, _ := t.options.Traffic.Traffic()
	t.mu.Lock()
	defer t.mu.Unlock()
	hasWorker := slices.ContainsFunc(t.workers, func(worker *session) bool { return !worker.isGone() && !worker.serviceWorker })
	return Activity{Working: result.Busy || hasWorker || busyUntil.After(time.Now()), HasTimer: result.NextTimer != nil}, nil
}
