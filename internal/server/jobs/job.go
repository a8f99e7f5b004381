// Package jobs stores the server's captures and crawls, and runs them and their QA.
//
// What a job must do next is in the database, and nowhere else. The Runner only carries that out,
// so after any restart each job continues where it was.
package jobs

import (
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/search"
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
	KindTest  = "test" // of a crawl; it keeps no page
)

// A Job is the capture of a page, or a crawl. Its files are a collection of their own, with the same id.
type Job struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind" doc:"page, crawl or test"`
	Name    string    `json:"name"`
	State   State     `json:"state" doc:"running, paused, stopped, finished or failed"`
	Error   string    `json:"error,omitempty"`
	Created time.Time `json:"created"`

	Collection string `json:"collection,omitempty" doc:"The id of the curator's collection that holds it."`
	Decision   string `json:"decision,omitempty" doc:"accepted or rejected"`

	JobFile      string   `json:"job_file"`
	Seeds        []string `json:"seeds,omitempty" doc:"Added since the start, as are exclude, exclude_plain and not_trap."`
	Withdrawn    []string `json:"withdrawn,omitempty" doc:"Seeds that were added, and then removed."`
	Exclude      []string `json:"exclude,omitempty"`
	ExcludePlain []string `json:"exclude_plain,omitempty"`
	NotTrap      []string `json:"not_trap,omitempty"`
	Overrides
	Revision int `json:"revision" doc:"Counts the requests that have changed it."`

	Every       string           `json:"every,omitempty" doc:"How long after its end it is crawled again."`
	Schedule    *Schedule        `json:"schedule,omitempty"`
	NextRun     time.Time        `json:"next_run,omitzero"`
	RepeatEnded bool             `json:"repeat_ended,omitempty" doc:"It repeated until it was stopped."`
	Recrawl     bool             `json:"recrawl,omitempty" doc:"This run is such a repeat."`
	Harvest     harvests.Harvest `json:"harvest,omitzero" doc:"The latest."`
	Limited     bool             `json:"limited,omitempty" doc:"A limit has ended it, with pages still queued."`

	Progress Progress         `json:"progress" doc:"Of the latest harvest."`
	Holdings search.Holdings  `json:"holdings,omitzero" doc:"From all harvests."`
	Forecast *report.Forecast `json:"forecast,omitempty" doc:"What a test has shown."`
	QA       *QARun           `json:"qa,omitempty"`
	Live     *Live            `json:"live,omitempty" doc:"While it is being worked on."`
}

// Progress counts a job's pages.
type Progress struct {
	Done     int                     `json:"done"`
	Queued   int                     `json:"queued"`
	Bytes    int64                   `json:"bytes" doc:"Of responses alone, as limit-size counts them."`
	Outcomes map[archive.Outcome]int `json:"outcomes,omitempty"`
}

// IsChecking reports whether the job's QA is running.
func (j *Job) IsChecking() bool { return j.QA != nil && j.QA.State == Running }

// Busy reports whether the job has work to do now.
func (j *Job) Busy() bool { return j.State == Running || j.IsChecking() }

// goOn continues the latest harvest.
func (j *Job) goOn() {
	j.State = Running
	j.Error = ""
	j.Limited = false
	j.NextRun = time.Time{}
}

// startAgain begins a finished job's next harvest.
func (j *Job) startAgain() {
	j.goOn()
	j.Recrawl = true
	j.Harvest = harvests.Harvest{Number: j.latestHarvest().Number + 1, Started: time.Now().UTC()}
}

// latestHarvest takes all that a job of the first release has done as its first.
func (j *Job) latestHarvest() harvests.Harvest {
	if j.Harvest.Number == 0 {
		return harvests.Harvest{Number: 1, Started: j.Created}
	}
	return j.Harvest
}

// Skipped counts the pages that were dead links, or that a rule forbade.
func (p Progress) Skipped() int { return p.Outcomes[archive.Skipped] }

// Incomplete counts the pages that are partial, blocked or failed.
func (p Progress) Incomplete() int {
	return p.Outcomes[archive.Partial] + p.Outcomes[archive.Blocked] + p.Outcomes[archive.Failed]
}
