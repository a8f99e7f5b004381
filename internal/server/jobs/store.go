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
	"github.com/copal-archive/copal/internal/server/search"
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

const selectJobs = "SELECT body, seq, coalesce(held, 0), coalesce(pages, 0), coalesce(bytes, 0) FROM jobs LEFT JOIN marks ON job = id "

func (s *Store) scan(rows *sql.Rows) (j *Job, after string, err error) {
	j = &Job{}
	var body []byte
	if err := rows.Scan(&body, &after, &j.Holdings.Pages, &j.Holdings.Captures, &j.Holdings.Size); err != nil {
		return nil, "", err
	}
	if err := json.Unmarshal(body, j); err != nil {
		return nil, "", err
	}
	s.live.fill(j)
	return j, after, nil
}

// A ListRequest asks for a part of the jobs.
type ListRequest struct {
	database.Paging
	Collection string `query:"collection" doc:"Only those in this curator's collection."`
}

// List returns jobs, newest first.
func (s *Store) List(ctx context.Context, in ListRequest) (*database.List[*Job], error) {
	const query = selectJobs + "WHERE seq < ?1 AND (?2 = '' OR collection = ?2) ORDER BY seq DESC"
	return database.Query(ctx, s.db, in.Paging, s.scan, query, in.UpperBound(), in.Collection)
}

// Get returns one job.
func (s *Store) Get(ctx context.Context, in endpoint.Ref) (*Job, error) {
	return database.QueryOne(ctx, s.db, "job", s.scan, selectJobs+"WHERE id = ?", in.ID)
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
func (s *Store) due(ctx context.Context, now time.Time) ([]string, error) {
	return database.Texts(ctx, s.db, "SELECT id FROM jobs WHERE due <= ? ORDER BY due DESC LIMIT ?", now.UnixMilli(), 2*maxBusyJobs)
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
	stored.Live, stored.Holdings = nil, search.Holdings{}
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
