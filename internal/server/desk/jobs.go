package desk

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/copal-archive/copal/archive"
)

const maxName = 200

// A State is what a job has been told to do, or what has come of that.
type State string

// The states.
const (
	Running  State = "running"
	Paused   State = "paused"
	Stopped  State = "stopped"
	Finished State = "finished"
	Failed   State = "failed"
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
	Revision int      `json:"revision" doc:"Counts the times that it has been told something."`

	Every   string    `json:"every,omitempty" doc:"How long after its end it is harvested again."`
	NextRun time.Time `json:"next_run,omitzero"`
	Recrawl bool      `json:"recrawl,omitempty" doc:"This run is such a harvest."`

	Progress Progress `json:"progress"`
	QA       *QA      `json:"qa,omitempty"`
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

// A Ref names something by its id.
type Ref struct {
	ID string `path:"id" json:"-"`
}

func (d *Desk) scanJob(rows *sql.Rows) (j *Job, after string, err error) {
	var body []byte
	if err = rows.Scan(&body, &after); err == nil {
		err = json.Unmarshal(body, &j)
	}
	if err == nil {
		d.addLive(j)
	}
	return j, after, err
}

// Jobs lists them, newest first.
func (d *Desk) Jobs(ctx context.Context, p Paging) (*List[*Job], error) {
	return list(ctx, d.db, p, d.scanJob, "SELECT body, seq FROM jobs WHERE seq < ? ORDER BY seq DESC", p.below())
}

// Job returns one.
func (d *Desk) Job(ctx context.Context, in Ref) (*Job, error) {
	found, err := list(ctx, d.db, Paging{}, d.scanJob, "SELECT body, seq FROM jobs WHERE id = ?", in.ID)
	if err != nil || len(found.Items) == 0 {
		return nil, cmp.Or(err, missing("job"))
	}
	return found.Items[0], nil
}

func (d *Desk) save(ctx context.Context, j *Job) error {
	stored, due := *j, sql.Null[int64]{V: j.NextRun.UnixMilli(), Valid: !j.NextRun.IsZero()}
	if stored.Live = nil; j.Busy() {
		due = sql.Null[int64]{Valid: true}
	}
	body, err := json.Marshal(stored)
	if err == nil {
		_, err = d.db.ExecContext(ctx, "INSERT INTO jobs (id, due, body) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET due = ?2, body = ?3", j.ID, due, string(body))
	}
	d.noteChange(j.ID)
	return err
}

// edit changes a job, unless change fails.
func (d *Desk) edit(ctx context.Context, id string, change func(*Job) error) (*Job, error) {
	ctx = context.WithoutCancel(ctx)
	d.editing.Lock()
	defer d.editing.Unlock()
	j, err := d.Job(ctx, Ref{id})
	if err == nil {
		err = change(j)
	}
	if err != nil {
		return nil, err
	}
	return j, d.save(ctx, j)
}

// tell is edit for a change that the job's runner must heed.
func (d *Desk) tell(ctx context.Context, id string, change func(*Job) error) (*Job, error) {
	j, err := d.edit(ctx, id, func(j *Job) error {
		j.Revision++
		return change(j)
	})
	if err == nil {
		d.rouse(id, true)
	}
	return j, err
}

// keepTime starts the jobs that have work: those of an earlier run, and those whose next harvest is due.
func (d *Desk) keepTime() {
	scanID := func(rows *sql.Rows) (id, _ string, err error) { err = rows.Scan(&id); return id, "", err }
	for {
		due, err := list(d.alive, d.db, Paging{Limit: 200}, scanID, "SELECT id FROM jobs WHERE due <= ? ORDER BY due DESC", time.Now().UnixMilli())
		if err != nil && !errors.Is(err, context.Canceled) {
			d.Log.Error("could not look for jobs that are due", "error", err)
		}
		for _, id := range cmp.Or(due, &List[string]{}).Items {
			d.rouse(id, false)
		}
		select {
		case <-time.After(time.Second):
		case <-d.alive.Done():
			return
		}
	}
}

// Lacking counts the pages that did not end well.
func (p Progress) Lacking() int {
	return p.Outcomes[archive.Partial] + p.Outcomes[archive.Blocked] + p.Outcomes[archive.Failed]
}
