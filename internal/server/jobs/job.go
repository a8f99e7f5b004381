// Package jobs stores the server's captures and crawls, and runs them and their QA.
//
// What a job must do next is in the database, and nowhere else. The Runner only carries that out,
// so after any restart each job continues where it was.
package jobs

import (
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// A State is what a job has been asked to do, or how that ended.
type State string

// The states.
const (
	Running  State = "running"
	Paused   State = "paused"
	Stopped  State = "stopped"
	Finished State = "finished"
	Failed   State = "failed"
)

// The kinds of job.
const (
	KindPage  = "page"
	KindCrawl = "crawl"
)

// A Job is the capture of a page, or a crawl. It has a collection of its own, with the same id.
type Job struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind" doc:"page or crawl"`
	Name    string    `json:"name"`
	State   State     `json:"state" doc:"running, paused, stopped, finished or failed"`
	Error   string    `json:"error,omitempty"`
	Created time.Time `json:"created"`

	JobFile  string   `json:"job_file"`
	Seeds    []string `json:"seeds,omitempty" doc:"Added since the start, as are exclude and not_trap."`
	Exclude  []string `json:"exclude,omitempty"`
	NotTrap  []string `json:"not_trap,omitempty"`
	Revision int      `json:"revision" doc:"Counts the requests that have changed it."`

	Every   string    `json:"every,omitempty" doc:"How long after its end it is crawled again."`
	NextRun time.Time `json:"next_run,omitzero"`
	Recrawl bool      `json:"recrawl,omitempty" doc:"This run is such a repeat."`

	Progress Progress `json:"progress"`
	QA       *QARun   `json:"qa,omitempty"`
	Live     *Live    `json:"live,omitempty" doc:"While it is being worked on."`
}

// Progress counts a job's pages.
type Progress struct {
	Done     int                     `json:"done"`
	Queued   int                     `json:"queued"`
	Bytes    int64                   `json:"bytes"`
	Outcomes map[archive.Outcome]int `json:"outcomes,omitempty"`
}

// Busy reports whether the job has work to do now.
func (j *Job) Busy() bool { return j.State == Running || j.QA != nil && j.QA.State == Running }

func (j *Job) start(recrawl bool) {
	j.State = Running
	j.Error = ""
	j.NextRun = time.Time{}
	j.Recrawl = recrawl
}

// setRepeat sets how long after its end the job runs again. An empty interval means never.
func (j *Job) setRepeat(every string) error {
	interval, err := time.ParseDuration(every)
	switch {
	case every == "":
		j.NextRun = time.Time{}
	case err != nil || interval < time.Second:
		return endpoint.Invalid("%.40q is no interval. Write it as 30m, 24h or 168h.", every)
	case j.State == Finished && (every != j.Every || j.NextRun.IsZero()):
		j.NextRun = time.Now().Add(interval).UTC()
	}
	j.Every = every
	return nil
}

// Skipped counts the pages that were dead links, or that a rule forbade.
func (p Progress) Skipped() int { return p.Outcomes[archive.Skipped] }

// Incomplete counts the pages that are partial, blocked or failed.
func (p Progress) Incomplete() int {
	return p.Outcomes[archive.Partial] + p.Outcomes[archive.Blocked] + p.Outcomes[archive.Failed]
}
