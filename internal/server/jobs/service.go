package jobs

import (
	"context"
	"fmt"
	"net/http"

	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// A Service carries out a curator's requests: it changes a job's record, and wakes the Runner.
type Service struct {
	env    *Environment
	store  *Store
	runner *Runner
}

// NewService returns a Service for the jobs of a Runner.
func NewService(r *Runner) *Service { return &Service{env: r.env, store: r.store, runner: r} }

// updateAndWake changes a job's record, and makes the Runner act on it.
func (s *Service) updateAndWake(ctx context.Context, id string, change func(*Job) error) (*Job, error) {
	j, err := s.store.update(ctx, id, func(j *Job) error {
		j.Revision++
		return change(j)
	})
	if err != nil {
		return nil, err
	}
	s.runner.wake(id)
	return j, nil
}

// Pause lets the pages in flight end, and starts no more.
func (s *Service) Pause(ctx context.Context, in endpoint.Ref) (*Job, error) {
	return s.updateAndWake(ctx, in.ID, func(j *Job) error {
		if j.State != Running {
			return endpoint.Errorf(http.StatusConflict, "Only a running job can be paused, and this one is %s.", j.State)
		}
		j.State = Paused
		return nil
	})
}

// Stop ends at once the QA that is running, or else the job and its repeats. The job can still be resumed.
func (s *Service) Stop(ctx context.Context, in endpoint.Ref) (*Job, error) {
	j, err := s.updateAndWake(ctx, in.ID, func(j *Job) error {
		if j.IsChecking() {
			j.QA.State = Stopped
			return nil
		}
		if j.State != Finished {
			j.State = Stopped
		}
		j.endRepeats()
		return nil
	})
	s.runner.cancel(in.ID)
	return j, err
}

// Resume continues a job or, if it is finished, runs it again.
func (s *Service) Resume(ctx context.Context, in endpoint.Ref) (*Job, error) {
	return s.updateAndWake(ctx, in.ID, func(j *Job) error {
		if j.Busy() {
			return endpoint.Errorf(http.StatusConflict, "The job, or its QA, is running already.")
		}
		if j.State == Finished && j.Kind != KindTest {
			j.startAgain()
		} else {
			j.goOn()
		}
		return nil
	})
}

// A QARequest asks for a QA run.
type QARequest struct {
	Patch  bool  `json:"patch,omitempty" doc:"Fetch what is missing: of the pages with known gaps or, before any run, of all."`
	Sample int   `json:"sample,omitempty" doc:"Check only this many pages."`
	Page   int64 `json:"page,omitempty" doc:"Only this page."`
}

// StartQA replays the job's pages offline, and may patch them.
func (s *Service) StartQA(ctx context.Context, ref endpoint.Ref, in QARequest) (*Job, error) {
	if in.Page != 0 {
		page, err := s.env.Index.Page(ctx, fmt.Sprint(in.Page))
		if err != nil {
			return nil, err
		}
		if page.Collection != ref.ID {
			return nil, endpoint.NotFound("page in this collection")
		}
	}
	return s.updateAndWake(ctx, ref.ID, func(j *Job) error {
		if j.Busy() {
			return endpoint.Errorf(http.StatusConflict, "The job is running. Pause it, or wait for it to end.")
		}
		if j.Progress.Done == 0 && j.Holdings.Pages == 0 || j.Kind == KindTest || in.Sample < 0 {
			return endpoint.Invalid("There are no pages to check.")
		}
		j.QA = &QARun{ID: database.NewID(), State: Running, Patch: in.Patch, Sample: in.Sample, Page: in.Page}
		return nil
	})
}
