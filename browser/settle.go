package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	cdpruntime "github.com/chromedp/cdproto/runtime"
)

const (
	// A page that is never idle is waited for less each time, down to the minimum.
	maxSettleTimeout = 20 * time.Second
	minSettleTimeout = 500 * time.Millisecond

	// A jump is virtual time that passes before the network is looked at again. Jumps double while the page makes no request.
	minJump   = 50 * time.Millisecond
	firstJump = time.Second
	maxJump   = 8 * time.Second
	// maxChangingRounds is how many frames in a row may change the document
	// before the change counts as an animation.
	maxChangingRounds = 3
	// roundTime, divided into a settle's timeout, is how often the network may start again after one action.
	// More is a loop, as of a gallery that skips each picture that fails.
	roundTime        = time.Second / 2
	minNetworkRounds = 4
	workerTimeout    = time.Second
)

var errNeverIdle = errors.New("the page is never idle")

// Traffic is a proxy's view of a page's requests.
type Traffic interface {
	// Traffic says until when the page counts as waiting for the network.
	// The result is valid until changed is closed. Activity changes whenever a request makes progress.
	Traffic() (busyUntil time.Time, activity int, changed <-chan struct{})
}

// A tickRequest is what tick, in settle.js, is asked to do.
type tickRequest struct {
	Jump          int64 `json:"jump"`          // milliseconds of virtual time
	Paint         bool  `json:"paint"`         // wait for a frame even if nothing seems to need one
	IgnorePending bool  `json:"ignorePending"` // stop waiting for work that has not ended so far
	ReactionsOnly bool  `json:"reactionsOnly"` // report only the timers that the last action led to
}

// A tickResult is what tick, in settle.js, reports of the documents.
type tickResult struct {
	Busy      bool     `json:"busy"`
	Changed   bool     `json:"changed"`
	Used      float64  `json:"used"` // milliseconds of virtual time
	NextTimer *float64 `json:"nextTimer"`
}

// Settle waits until the page has nothing left to do, and lets pageTime go by
// on its clock: whenever no request is under way, the clock jumps to the next
// timer. It never sleeps. A page that is never idle is given up on without error.
func (t *Tab) Settle(ctx context.Context, pageTime time.Duration) error {
	return t.settle(ctx, pageTime, false)
}

// SettleAction is like Settle, but stops once the timers that the last action
// led to have run. A script marks the start of an action with beginAction.
func (t *Tab) SettleAction(ctx context.Context, pageTime time.Duration) error {
	return t.settle(ctx, pageTime, true)
}

func (t *Tab) settle(ctx context.Context, pageTime time.Duration, reactionsOnly bool) error {
	s := &settler{Tab: t, reactionsOnly: reactionsOnly, deadline: time.Now().Add(t.settleTimeout)}
	err := s.run(ctx, pageTime)
	if errors.Is(err, errNeverIdle) {
		t.settleTimeout = max(minSettleTimeout, t.settleTimeout/4)
		return nil
	}
	t.settleTimeout = min(maxSettleTimeout, t.settleTimeout*2)
	return err
}

type settler struct {
	*Tab
	reactionsOnly bool
	deadline      time.Time
	proxyCount    int
	proxyBusy     time.Time // when the proxy was last active
}

func (s *settler) run(ctx context.Context, pageTime time.Duration) error {
	var (
		jump          time.Duration
		reach         = firstJump
		paint         = true
		changing      int
		networkRounds int
		busySince     time.Time
	)
	for {
		before, err := s.awaitNetwork(ctx)
		if err != nil {
			return err
		}
		ignorePending := !busySince.IsZero() && time.Since(busySince) > requestGrace
		p, err := s.tick(ctx, tickRequest{jump.Milliseconds(), paint, ignorePending, s.reactionsOnly})
		if err != nil {
			return err
		}
		if jump > 0 {
			pageTime -= max(minJump, milliseconds(p.Used))
		}
		_, after, _, _ := s.network()
		networkActive := after != before
		if !p.Busy || networkActive {
			busySince = time.Time{}
		} else if busySince.IsZero() {
			busySince = time.Now()
		}

		if networkActive {
			reach = firstJump
			networkRounds++
		}
		if s.reactionsOnly && networkRounds > max(minNetworkRounds, int(s.settleTimeout/roundTime)) {
			return errNeverIdle
		}

		jump = 0
		paint = true
		switch {
		case networkActive, p.Busy && !ignorePending:
		case p.Changed && changing < maxChangingRounds:
			changing++
		case p.NextTimer == nil || pageTime <= 0 || milliseconds(*p.NextTimer) > pageTime:
			return nil
		default:
			jump = max(time.Millisecond, min(pageTime, milliseconds(*p.NextTimer)+reach))
			if *p.NextTimer > 0 { // an animation needs its frames
				reach = min(maxJump, reach*2)
			}
			paint = false
		}
	}
}

func milliseconds(n float64) time.Duration { return time.Duration(n * float64(time.Millisecond)) }

// network joins the proxy's view and the renderer's.
func (s *settler) network() (busyUntil time.Time, activity int, proxyChanged, pageChanged <-chan struct{}) {
	proxyUntil, proxyCount, proxyChanged := s.options.Traffic.Traffic()
	if now := time.Now(); proxyUntil.After(now) || proxyCount != s.proxyCount {
		s.proxyCount = proxyCount
		s.proxyBusy = now
	}
	if proxyUntil.After(time.Now()) {
		return proxyUntil, proxyCount, proxyChanged, nil
	}
	pageUntil, pageCount, pageChanged := s.requests.state(s.proxyBusy)
	return pageUntil, proxyCount + pageCount, proxyChanged, pageChanged
}

func (s *settler) awaitNetwork(ctx context.Context) (activity int, err error) {
	for {
		busyUntil, activity, proxyChanged, pageChanged := s.network()
		if time.Now().After(s.deadline) {
			return 0, errNeverIdle
		}
		if !busyUntil.After(time.Now()) {
			return activity, nil
		}
		select {
		case <-proxyChanged:
		case <-pageChanged:
		case <-time.After(min(time.Until(busyUntil), time.Until(s.deadline))):
		case <-s.alive.Done():
			return 0, context.Cause(s.alive)
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

// tick lets every worker and document finish the work it has.
func (t *Tab) tick(ctx context.Context, request tickRequest) (tickResult, error) {
	t.awaitWorkers(ctx)
	// An action seldom concerns the page's other frames, and it may have dozens.
	active := t.requests.takeActiveFrames()
	frames := slices.DeleteFunc(t.Frames(), func(f *Frame) bool { return request.ReactionsOnly && f.quiet && !f.Top() && !active[f.id] })
	var ticks []func(context.Context, any) error
	for _, f := range frames {
		ticks = append(ticks, f.start("tick", request))
	}
	all := tickResult{Used: float64(request.Jump), Busy: len(ticks) == 0}
	for i, wait := range ticks {
		p := tickResult{Used: all.Used}
		if err := wait(ctx, &p); err != nil && !IsRecoverable(err) {
			return all, err
		}
		frames[i].quiet = !p.Busy && !p.Changed && p.NextTimer == nil
		all.Busy = all.Busy || p.Busy
		all.Changed = all.Changed || p.Changed
		all.Used = min(all.Used, p.Used)
		if p.NextTimer != nil && (all.NextTimer == nil || *p.NextTimer < *all.NextTimer) {
			all.NextTimer = p.NextTimer
		}
	}
	return all, context.Cause(t.alive) // a tab with no frames has nobody else to say that it crashed
}

// awaitWorkers lets each worker run the tasks it has. One that is too busy to respond is not asked again.
func (t *Tab) awaitWorkers(ctx context.Context) {
	t.mu.Lock()
	workers := slices.Clone(t.workers)
	t.mu.Unlock()
	for _, worker := range workers {
		// A timer set in a service worker that is still starting crashes the renderer.
		if worker.isGone() || t.unresponsive[worker] || worker.serviceWorker {
			continue
		}
		ctx, done := t.withTimeout(ctx, workerTimeout)
		err := send(worker, cdpruntime.Evaluate, cdpruntime.EvaluateParams{
			Expression: "new Promise(done => setTimeout(done))", AwaitPromise: new(true),
		}).wait(ctx)
		done()
		t.unresponsive[worker] = errors.Is(err, ErrUnresponsive)
	}
}
