package jobs

import (
	"context"
	"errors"
	"net/http"
	"os"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/search"
)

// A Deletion says what goes with a job.
type Deletion struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	search.Holdings
	Harvests int      `json:"harvests"`
	NeededBy []string `json:"needed_by,omitempty" doc:"The names of jobs whose revisits may refer to it. While there are any, it stays."`
}

// Deletion changes nothing.
func (s *Service) Deletion(ctx context.Context, in endpoint.Ref) (*Deletion, error) {
	j, err := s.store.Get(ctx, in)
	if err != nil {
		return nil, err
	}
	d := &Deletion{ID: j.ID, Name: j.Name, Holdings: j.Holdings}
	if err := s.store.db.QueryRowContext(ctx, "SELECT count(*) FROM harvests WHERE job = ?", j.ID).Scan(&d.Harvests); err != nil {
		return nil, err
	}
	d.NeededBy, err = s.jobsThatNeed(ctx, j.ID)
	return d, err
}

// jobsThatNeed finds those that an operator has run with --dedupe-from.
func (s *Service) jobsThatNeed(ctx context.Context, id string) (names []string, err error) {
	own, _ := os.Stat(s.env.Index.CollectionDir(id)) // if there is none, none is the same file
	others, err := database.Texts(ctx, s.store.db, "SELECT id FROM jobs WHERE id != ?", id)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		sources, err := archive.Sources(s.env.Index.CollectionDir(other))
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			if info, _ := os.Stat(source); !os.SameFile(own, info) {
				continue
			}
			j, err := s.store.Get(ctx, endpoint.Ref{ID: other})
			if err != nil {
				return nil, err
			}
			names = append(names, j.Name)
		}
	}
	return names, nil
}

// Delete removes the files first. If that fails, the job is still listed, and can be deleted again.
func (s *Service) Delete(ctx context.Context, in endpoint.Ref) (*Deletion, error) {
	d, err := s.Deletion(ctx, in)
	if err != nil {
		return nil, err
	}
	if len(d.NeededBy) > 0 {
		return nil, endpoint.Errorf(http.StatusConflict, "The job %q shares this one's files. Delete that first, or keep both.", d.NeededBy[0])
	}
	release, err := s.holdIdle(ctx, in)
	if err != nil {
		return nil, err
	}
	defer release()
	ctx = context.WithoutCancel(ctx)
	s.env.OnDelete(d.ID)
	if err := archive.Delete(ctx, s.env.Index.CollectionDir(d.ID)); errors.Is(err, archive.ErrLocked) {
		return nil, endpoint.Errorf(http.StatusConflict, "A command on the server is writing to the job's files. Wait for it to end.")
	} else if err != nil {
		return nil, err
	}
	s.store.writing.Lock()
	defer s.store.writing.Unlock()
	defer s.store.Changes.Add(d.ID)
	return d, s.env.Index.Remove(ctx, d.ID)
}

// holdIdle keeps a job that has no work from getting any.
func (s *Service) holdIdle(ctx context.Context, in endpoint.Ref) (release func(), err error) {
	j, err := s.store.Get(ctx, in)
	if err != nil {
		return nil, err
	}
	if !j.Busy() {
		if release = s.runner.hold(ctx, j.ID); release != nil {
			return release, nil
		}
	}
	return nil, endpoint.Errorf(http.StatusConflict, "The job, or its QA, is running. Stop it first.")
}
