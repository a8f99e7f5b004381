package jobs

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

const maxBusyJobs = 100

// A Store holds the jobs' records. It is safe for concurrent use.
type Store struct {
	Changes ChangeLog

	db      *sql.DB
	live    liveTable
	writing sync.Mutex // held while a record is read, changed and written; locked before all other mutexes here
}

// NewStore returns the jobs in db.
func NewStore(db *sql.DB) *Store {
	return &Store{db: db, live: liveTable{jobs: map[string]*liveEntry{}}}
}

func (s *Store) scan(rows *sql.Rows) (*Job, string, error) {
	j, after, err := database.ScanJSON[*Job](rows)
	if err != nil {
		return nil, "", err
	}
	s.live.fill(j)
	return j, after, nil
}

// List returns jobs, newest first.
func (s *Store) List(ctx context.Context, p database.Paging) (*database.List[*Job], error) {
	return database.Query(ctx, s.db, p, s.scan, "SELECT body, seq FROM jobs WHERE seq < ? ORDER BY seq DESC", p.UpperBound())
}

// Get returns one job.
func (s *Store) Get(ctx context.Context, in endpoint.Ref) (*Job, error) {
	return database.QueryOne(ctx, s.db, "job", s.scan, "SELECT body, seq FROM jobs WHERE id = ?", in.ID)
}

// Preview returns the thumbnail of a page that is still being captured.
func (s *Store) Preview(ctx context.Context, in endpoint.Ref) (*endpoint.File, error) {
	j, err := s.Get(ctx, in)
	if err != nil {
		return nil, err
	}
	if j.Live == nil || j.Live.Preview == nil || j.Live.Preview.Thumbnail == nil {
		return nil, endpoint.NotFound("screenshot")
	}
	return &endpoint.File{Type: "image/jpeg", Content: j.Live.Preview.Thumbnail}, nil
}

// due returns the ids of the jobs that are busy, or whose next run is due.
func (s *Store) due(ctx context.Context) ([]string, error) {
	scanID := func(rows *sql.Rows) (id, _ string, err error) {
		err = rows.Scan(&id)
		return id, "", err
	}
	const query = "SELECT id FROM jobs WHERE due <= ? ORDER BY due DESC"
	list, err := database.Query(ctx, s.db, database.Paging{Limit: database.MaxLimit}, scanID, query, time.Now().UnixMilli())
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// insert adds a job, unless too many are busy.
func (s *Store) insert(ctx context.Context, j *Job) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	var busy int
	if err := s.db.QueryRowContext(ctx, "SELECT count(*) FROM jobs WHERE due = 0").Scan(&busy); err != nil {
		return err
	}
	if busy >= maxBusyJobs {
		return endpoint.Errorf(http.StatusTooManyRequests, "%d jobs are running. Wait for one to end, or pause one.", busy)
	}
	return s.save(ctx, j)
}

// AddOrphan gives a collection a job, unless it has one.
func (s *Store) AddOrphan(ctx context.Context, id string) (isNew bool, err error) {
	if err := s.db.QueryRowContext(ctx, "SELECT count(*) = 0 FROM jobs WHERE id = ?", id).Scan(&isNew); err != nil || !isNew {
		return false, err
	}
	return true, s.insert(ctx, &Job{
		ID: id, Kind: KindCrawl, Name: "Collection " + id, State: Stopped, Created: time.Now().UTC(),
		Error: "Its settings were lost with a damaged database.",
	})
}

// update changes a job's record, unless change fails. It finishes even if ctx ends.
func (s *Store) update(ctx context.Context, id string, change func(*Job) error) (*Job, error) {
	ctx = context.WithoutCancel(ctx)
	s.writing.Lock()
	defer s.writing.Unlock()
	j, err := s.Get(ctx, endpoint.Ref{ID: id})
	if err != nil {
		return nil, err
	}
	if err := change(j); err != nil {
		return nil, err
	}
	return j, s.save(ctx, j)
}

func (s *Store) save(ctx context.Context, j *Job) error {
	due := sql.Null[int64]{V: j.NextRun.UnixMilli(), Valid: !j.NextRun.IsZero()}
	if j.Busy() {
		due = sql.Null[int64]{V: 0, Valid: true}
	}
	stored := *j
	stored.Live = nil
	body, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	const upsert = "INSERT INTO jobs (id, due, body) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET due = ?2, body = ?3"
	if _, err := s.db.ExecContext(ctx, upsert, j.ID, due, string(body)); err != nil {
		return err
	}
	s.Changes.Add(j.ID)
	return nil
}
