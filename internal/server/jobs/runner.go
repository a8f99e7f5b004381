package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/database"
)

const (
	scheduleInterval = time.Second
	indexInterval    = time.Second
	holdInterval     = 50 * time.Millisecond
	holdTimeout      = 30 * time.Second
)

// A Runner does what the jobs' records ask for, with one goroutine for each job that has work.
type Runner struct {
	env     *Environment
	store   *Store
	reviews *Reviews

	ctx        context.Context // ends at Close
	stop       context.CancelFunc
	goroutines sync.WaitGroup

	mu     sync.Mutex
	active map[string]*activeJob
}

// An activeJob controls a job's goroutine. Runner.mu guards its fields.
type activeJob struct {
	drain    func() // lets the current run finish its pages in flight, and start no more
	cancel   func() // ends the current run at once
	runAgain bool   // the record must be read again after the current run
}

// StartRunner continues the jobs that were running, and starts others when they are due. The caller must Close it.
func StartRunner(ctx context.Context, env *Environment, store *Store, reviews *Reviews) *Runner {
	r := &Runner{env: env, store: store, reviews: reviews, active: map[string]*activeJob{}}
	r.ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.goroutines.Go(r.scheduleLoop)
	r.goroutines.Go(r.indexUnlisted)
	return r
}

// Close interrupts the jobs and waits for them. The next Runner continues them.
func (r *Runner) Close() {
	r.stop()
	r.goroutines.Wait()
}

// indexUnlisted makes the list of pages again, after the database has been rebuilt or upgraded.
func (r *Runner) indexUnlisted() {
	ids, err := database.Texts(r.ctx, r.store.db, "SELECT id FROM jobs WHERE id NOT IN (SELECT job FROM marks WHERE NOT behind)")
	if err != nil && r.ctx.Err() == nil {
		r.env.Log.Error("could not look for jobs whose pages are not listed", "error", err)
	}
	for _, id := range ids {
		if err := r.env.Index.Update(r.ctx, id); err != nil && r.ctx.Err() == nil {
			r.env.Log.Error("could not list the pages of a job", "job", id, "error", err)
		}
	}
}

func (r *Runner) scheduleLoop() {
	for {
		due, err := r.store.due(r.ctx, r.env.Now())
		if err != nil && !errors.Is(err, context.Canceled) {
			r.env.Log.Error("could not look for jobs that are due", "error", err)
		}
		for _, id := range due {
			r.start(id)
		}
		select {
		case <-time.After(scheduleInterval):
		case <-r.ctx.Done():
			return
		}
	}
}

// start gives a job a goroutine, unless it has one.
func (r *Runner) start(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.active[id] == nil {
		r.startLocked(id)
	}
}

// wake makes a job act on its changed record, once its pages in flight have ended.
func (r *Runner) wake(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a := r.active[id]; a != nil {
		a.runAgain = true
		a.drain()
	} else {
		r.startLocked(id)
	}
}

// cancel ends a job's current run at once.
func (r *Runner) cancel(id string) {
	r.withActive(id, func(a *activeJob) { a.cancel() })
}

// hold ends what is left of a job's last run, and lets no other start until release. That is nil if the run does not end in time.
func (r *Runner) hold(ctx context.Context, id string) (release func()) {
	ctx, cancel := context.WithTimeout(ctx, holdTimeout)
	defer cancel()
	for ctx.Err() == nil {
		if release = r.tryHold(id); release != nil {
			return release
		}
		r.cancel(id)
		select {
		case <-time.After(holdInterval):
		case <-ctx.Done():
		}
	}
	return nil
}

func (r *Runner) tryHold(id string) (release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.active[id] != nil {
		return nil
	}
	r.active[id] = &activeJob{drain: func() {}, cancel: func() {}}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.active, id)
	}
}

func (r *Runner) withActive(id string, use func(*activeJob)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a := r.active[id]; a != nil {
		use(a)
	}
}

func (r *Runner) startLocked(id string) {
	if r.ctx.Err() != nil {
		return
	}
	r.active[id] = &activeJob{drain: func() {}, cancel: func() {}, runAgain: true}
	r.store.live.add(id)
	r.goroutines.Go(func() { r.runUntilIdle(id) })
}

func (r *Runner) runUntilIdle(id string) {
	defer r.store.Changes.Add(id)
	for {
		ctx, cancel := context.WithCancel(r.ctx)
		drain := make(chan struct{})
		if !r.beginRun(id, cancel, drain) {
			cancel()
			return
		}
		if err := r.runOnce(ctx, id, drain); err != nil && r.ctx.Err() == nil {
			r.env.Log.Error("could not keep a job's record", "job", id, "error", err)
		}
		cancel()
	}
}

// beginRun stores the controls of a job's next run. If no run is needed, it marks the job as idle and returns false.
func (r *Runner) beginRun(id string, cancel func(), drain chan struct{}) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.active[id].runAgain || r.ctx.Err() != nil {
		delete(r.active, id)
		r.store.live.remove(id)
		return false
	}
	r.active[id] = &activeJob{cancel: cancel, drain: sync.OnceFunc(func() { close(drain) })}
	return true
}

// runOnce does what the job's record asks for. It stores the result, unless a request has changed the job meanwhile.
func (r *Runner) runOnce(ctx context.Context, id string, drain <-chan struct{}) error {
	j, err := r.store.update(ctx, id, func(j *Job) error {
		if !j.Busy() && !j.NextRun.IsZero() && !j.NextRun.After(r.env.Now()) {
			j.startAgain()
		}
		return nil
	})
	if err != nil || !j.Busy() {
		return err
	}
	forecast, failure := r.work(ctx, j, drain)
	_, err = r.store.update(ctx, id, func(current *Job) error {
		switch {
		case current.Revision != j.Revision, ctx.Err() != nil, errors.Is(failure, coordinator.ErrDrained): // interrupted
		case j.State == Running:
			current.Forecast = forecast
			current.finishCrawl(failure, r.env.Now())
		default:
			current.QA.finish(failure)
		}
		if current.Busy() {
			r.withActive(id, func(a *activeJob) { a.runAgain = true })
		}
		return nil
	})
	return err
}

// work runs a busy job. Only a test has a forecast.
func (r *Runner) work(ctx context.Context, j *Job, drain <-chan struct{}) (_ *report.Forecast, failure error) {
	if j.Kind == KindTest {
		return runTest(ctx, r.env, r.store, j, drain)
	}
	stopIndexing := r.keepIndexed(j.ID)
	if j.State != Running {
		defer stopIndexing()
		return nil, runQA(ctx, r.env, r.store, r.reviews, j)
	}
	failure = runCrawl(ctx, r.env, r.store, j, drain)
	stopIndexing()
	if hasEnded := failure == nil || errors.Is(failure, errHostsDown); hasEnded && j.Kind == KindCrawl {
		if err := r.env.Harvests.Record(ctx, j.ID, j.latestHarvest()); err != nil {
			return nil, err
		}
	}
	return nil, failure
}

// keepIndexed adds a job's new pages to the search index. When stop returns, all of them are in it.
func (r *Runner) keepIndexed(id string) (stop func()) {
	stopping := make(chan struct{})
	var indexing sync.WaitGroup
	indexing.Go(func() {
		for last := false; !last; {
			select {
			case <-time.After(indexInterval):
			case <-stopping:
				last = true
			}
			if err := r.env.Index.Update(r.ctx, id); err != nil && r.ctx.Err() == nil {
				r.env.Log.Warn("could not add a collection's new pages to the search index", "job", id, "error", err)
			}
		}
	})
	return func() {
		close(stopping)
		indexing.Wait()
	}
}
