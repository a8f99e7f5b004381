package jobs

import (
	"slices"
	"sync"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
)

const maxWaits = 10

// Live is what is known of a job only while it is being worked on.
type Live struct {
	Running int                     `json:"running"`
	Trouble string                  `json:"trouble,omitempty" doc:"Why no page can start."`
	Paused  map[string]string       `json:"paused,omitempty" doc:"The sites whose session is lost."`
	Hosts   []coordinator.HostQueue `json:"hosts,omitempty" doc:"The longest queues."`
	Waits   []coordinator.HostWait  `json:"waits,omitempty" doc:"Of the hosts that are down or have asked for a pause, those with the most pages."`
	History []Sample                `json:"history,omitempty"`
	Preview *capture.Progress       `json:"glimpse,omitempty" doc:"Of a single page."`
}

// A Sample is how many pages were done at a time.
type Sample struct {
	Time time.Time `json:"time"`
	Done int       `json:"done"`
}

// liveTable holds in memory the status of each job that the Runner is working on.
type liveTable struct {
	mu   sync.Mutex
	jobs map[string]*liveEntry
}

type liveEntry struct {
	live     Live
	progress *Progress // nil until the first status
}

func (t *liveTable) add(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.jobs[id] = &liveEntry{}
}

func (t *liveTable) remove(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.jobs, id)
}

// with calls use under the lock, if the job has an entry.
func (t *liveTable) with(id string, use func(*liveEntry)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if entry := t.jobs[id]; entry != nil {
		use(entry)
	}
}

// fill puts the current status into a job that was read from the database.
func (t *liveTable) fill(j *Job) {
	t.with(j.ID, func(e *liveEntry) {
		j.Live = new(e.live)
		if e.progress != nil {
			j.Progress = *e.progress
		}
	})
}

func (t *liveTable) setStatus(id string, s coordinator.Status) {
	t.with(id, func(e *liveEntry) {
		e.progress = &Progress{s.Done, s.Queued, s.Bytes, s.Outcomes}
		e.live = Live{
			Running: s.Running, Trouble: s.Trouble, Paused: s.Paused, Hosts: s.Hosts, Preview: e.live.Preview,
			Waits:   slices.Clone(s.Waits[:min(len(s.Waits), maxWaits)]),
			History: addSample(e.live.History, Sample{time.Now().UTC(), s.Done}),
		}
	})
}

// addSample keeps the history short and evenly spaced, while it spans the complete run. It leaves its argument unchanged.
func addSample(history []Sample, s Sample) []Sample {
	const samples = 120
	if n := len(history); n >= 2 && s.Time.Sub(history[n-1].Time) < s.Time.Sub(history[0].Time)/samples {
		return history
	}
	history = append(slices.Clip(history), s)
	if len(history) < 2*samples {
		return history
	}
	var thinned []Sample
	for pair := range slices.Chunk(history, 2) {
		thinned = append(thinned, pair[0])
	}
	return thinned
}
