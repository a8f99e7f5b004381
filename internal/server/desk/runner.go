package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
)

// Live is what is known of a job only while it is being worked on.
type Live struct {
	Running int                     `json:"running"`
	Trouble string                  `json:"trouble,omitempty" doc:"Why no page can start."`
	Paused  map[string]string       `json:"paused,omitempty" doc:"The sites whose session is lost."`
	Hosts   []coordinator.HostQueue `json:"hosts,omitempty" doc:"The longest queues."`
	History []Sample                `json:"history,omitempty"`
	Glimpse *capture.Glimpse        `json:"glimpse,omitempty" doc:"Of a single page."`
}

// A Sample is how many pages were done at a time.
type Sample struct {
	Time time.Time `json:"time"`
	Done int       `json:"done"`
}

// A runner does one job's work, a stint at a time. Its fields are guarded by Desk.mu.
type runner struct {
	drain, cancel func() // of the stint
	again         bool
	live          Live
	progress      *Progress
}

func (d *Desk) withRunner(id string, use func(*runner)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := d.runners[id]; r != nil {
		use(r)
	}
}

func (d *Desk) addLive(j *Job) {
	d.withRunner(j.ID, func(r *runner) { j.Live, j.Progress = new(r.live), *cmp.Or(r.progress, &j.Progress) })
}

// rouse sees to it that the job has a runner, and may have that look at it anew.
func (d *Desk) rouse(id string, anew bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := d.runners[id]; r != nil && anew {
		r.again = true
		r.drain()
	} else if r == nil && d.alive.Err() == nil {
		r = &runner{drain: func() {}, cancel: func() {}, again: true}
		d.runners[id] = r
		d.running.Go(func() { d.run(id, r) })
	}
}

func (d *Desk) run(id string, r *runner) {
	defer d.noteChange(id)
	for {
		ctx, cancel := context.WithCancel(d.alive)
		drain := make(chan struct{})
		d.mu.Lock()
		again := r.again && ctx.Err() == nil
		if r.again, r.cancel, r.drain = false, cancel, sync.OnceFunc(func() { close(drain) }); !again {
			delete(d.runners, id)
		}
		d.mu.Unlock()
		if !again {
			cancel()
			return
		}
		if err := d.stint(ctx, id, drain); err != nil && d.alive.Err() == nil {
			d.Log.Error("could not keep a job's record", "job", id, "error", err)
		}
		cancel()
	}
}

// stint does what the job's record says, and notes what came of it unless the job has been told something since.
func (d *Desk) stint(ctx context.Context, id string, drain <-chan struct{}) error {
	j, err := d.edit(ctx, id, func(j *Job) error {
		if !j.Busy() && !j.NextRun.IsZero() && !j.NextRun.After(time.Now()) {
			j.start(true)
		}
		return nil
	})
	if err != nil || !j.Busy() {
		return err
	}
	stopFollowing := d.follow(id)
	work := d.review
	if j.State == Running {
		work = d.harvest
	}
	conclude, failure := work(ctx, j, drain)
	stopFollowing()
	_, err = d.edit(ctx, id, func(now *Job) error {
		if now.Revision == j.Revision && ctx.Err() == nil && !errors.Is(failure, coordinator.ErrDrained) {
			conclude(now, failure)
		}
		if now.Busy() {
			d.withRunner(id, func(r *runner) { r.again = true })
		}
		return nil
	})
	return err
}

// A conclusion notes in a job's record how a stint ended.
type conclusion func(j *Job, failure error)

func (d *Desk) harvest(ctx context.Context, j *Job, drain <-chan struct{}) (conclusion, error) {
	settings, err := d.settingsOf(j)
	if err != nil {
		return concludeHarvest, err
	}
	s := config.RunOptions{
		Log: d.Log.With("job", j.ID), Drain: drain, Browser: d.browser, Untrusted: true, Single: j.Kind == "page",
		OnStatus: func(s coordinator.Status) { d.noteStatus(j.ID, s) },
	}
	if s.Single {
		s.Watch = func(g capture.Glimpse) {
			d.withRunner(j.ID, func(r *runner) { r.live.Glimpse = &g })
			d.noteChange(j.ID)
		}
	}
	progress, err := settings.Run(ctx, s)
	if progress.Outcomes != nil {
		d.noteStatus(j.ID, coordinator.Status{Progress: progress})
	}
	for site, why := range progress.Paused {
		err = cmp.Or(err, fmt.Errorf("the login to %s is lost (%s): have the server's profile renewed, and resume", site, why))
	}
	return concludeHarvest, err
}

func concludeHarvest(j *Job, failure error) {
	if failure != nil {
		j.State, j.Error = Failed, failure.Error()
		return
	}
	j.State, j.Recrawl = Finished, false
	_ = j.repeat(j.Every) // it has been read before
	if taken := j.Progress.Outcomes; j.Kind == "page" && taken[archive.Complete]+taken[archive.Partial] > 0 {
		j.QA = &QA{ID: newID(), State: Running, Patch: true, Verify: true}
	}
}

func (d *Desk) noteStatus(id string, s coordinator.Status) {
	const samples = 120
	d.withRunner(id, func(r *runner) {
		history, now := r.live.History, time.Now().UTC()
		if n := len(history); n < 2 || now.Sub(history[n-1].Time) >= now.Sub(history[0].Time)/samples {
			history = append(slices.Clip(history), Sample{now, s.Done})
		}
		if len(history) == 2*samples { // every other one goes, so that it always spans the whole run
			var thinned []Sample
			for pair := range slices.Chunk(history, 2) {
				thinned = append(thinned, pair[0])
			}
			history = thinned
		}
		r.progress = &Progress{s.Done, s.Queued, s.Bytes, s.Outcomes}
		r.live = Live{Running: s.Running, Trouble: s.Trouble, Paused: s.Paused, Hosts: s.Hosts, History: history, Glimpse: r.live.Glimpse}
	})
	d.noteChange(id)
}
