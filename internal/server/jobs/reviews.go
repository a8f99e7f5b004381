package jobs

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"regexp"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/qa"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/search"
)

// A Review is what QA last found of a page.
type Review struct {
	Page int64 `json:"page"`
	qa.Result
	Before string `json:"before,omitempty" doc:"The screenshot of its replay before it was patched."`
}

// Missing returns the page's gaps.
func (r *Review) Missing() []capture.Finding { return r.Findings[:r.Gaps] }

// gapSeverity sorts pages with gaps first, then those that were just patched, then those that only look different.
const gapSeverity = 10_000

func (r *Review) severity() int {
	severity := len(r.Missing())*gapSeverity + 100*min(len(r.Hints), 10)
	if r.ScreenshotLikeness != nil {
		severity += int(1000 * (1 - *r.ScreenshotLikeness))
	}
	if len(r.Patched) > 0 {
		severity += gapSeverity / 2
	}
	return severity
}

// Reviews stores each page's latest Review.
type Reviews struct {
	db    *sql.DB
	store *Store
	index *search.Index
}

// NewReviews returns the reviews of the jobs in a Store.
func NewReviews(store *Store, index *search.Index) *Reviews {
	return &Reviews{db: store.db, store: store, index: index}
}

func (s *Reviews) save(ctx context.Context, j *Job, result *qa.Result) error {
	review := Review{Result: *result}
	if err := s.index.Update(ctx, j.ID); err != nil { // a patch may have captured the page just now
		return err
	}
	var previousJSON []byte
	const query = "SELECT id, body FROM pages LEFT JOIN reviews ON page = id WHERE pages.job = ? AND page_id = ?"
	if err := s.db.QueryRowContext(ctx, query, j.ID, result.ID).Scan(&review.Page, &previousJSON); err != nil {
		return fmt.Errorf("finding %s in the search index: %w", result.URL, err)
	}
	for _, screenshot := range []*string{&review.Captured, &review.Replayed} {
		if *screenshot != "" {
			*screenshot = j.QA.ID + "-" + path.Base(*screenshot)
		}
	}
	if len(result.Patched) > 0 && len(previousJSON) > 0 {
		var previous Review
		if err := json.Unmarshal(previousJSON, &previous); err != nil {
			return fmt.Errorf("reading the previous review of %s: %w", result.URL, err)
		}
		review.Before = previous.Replayed
	}
	body, err := json.Marshal(review)
	if err != nil {
		return err
	}
	_, err = s.db.ExecContext(ctx, "REPLACE INTO reviews VALUES (?, ?, ?, ?)", review.Page, j.ID, review.severity(), body)
	if err != nil {
		return err
	}
	const ofReplaced = "DELETE FROM reviews WHERE page IN (SELECT id FROM pages WHERE job = ? AND page_id = ? AND replaced)"
	_, err = s.db.ExecContext(ctx, ofReplaced, j.ID, result.Replaces)
	return err
}

func (s *Reviews) deleteAll(ctx context.Context, jobID string) error {
	_, err := s.db.ExecContext(ctx, "DELETE FROM reviews WHERE job = ?", jobID)
	return err
}

// recordIDsToCheck returns the id of the page that a job's QARun names, or else of each page that lacks something.
func (s *Reviews) recordIDsToCheck(ctx context.Context, j *Job) ([]string, error) {
	const query = `SELECT page_id FROM pages WHERE id = ?1
		UNION SELECT page_id FROM reviews JOIN pages ON id = page WHERE reviews.job = ?2 AND ?1 = 0 AND badness >= ?3 AND NOT replaced
		UNION SELECT page_id FROM pages WHERE job = ?2 AND ?1 = 0 AND outcome IN ('partial', 'blocked', 'failed') AND NOT replaced`
	return database.Texts(ctx, s.db, query, j.QA.Page, j.ID, gapSeverity)
}

// A ReviewsRequest asks for a part of a job's reviews.
type ReviewsRequest struct {
	endpoint.Ref
	database.Paging
}

// List returns a job's reviews, the worst first.
func (s *Reviews) List(ctx context.Context, in ReviewsRequest) (*database.List[*Review], error) {
	if _, err := s.store.Get(ctx, in.Ref); err != nil {
		return nil, err
	}
	var severity, page int64 = math.MaxInt64, 0
	_, _ = fmt.Sscanf(in.After, "%d.%d", &severity, &page) // without After, the list starts at the top
	const query = `SELECT body, badness || '.' || page FROM reviews
		WHERE job = ? AND (badness, page) < (?, ?) ORDER BY badness DESC, page DESC`
	return database.Query(ctx, s.db, in.Paging, database.ScanJSON[*Review], query, in.ID, severity, page)
}

// screenshotName is a run's id and a file's name, as save joins them.
var screenshotName = regexp.MustCompile(`^([a-z0-9]+)-([a-z0-9-]+\.jpg)$`)

// Screenshot returns an image that a Review names.
func (s *Reviews) Screenshot(ctx context.Context, in endpoint.ImageRef) (*endpoint.File, error) {
	j, err := s.store.Get(ctx, in.Ref)
	if err != nil {
		return nil, err
	}
	parts := screenshotName.FindStringSubmatch(in.Kind)
	if parts == nil {
		return nil, endpoint.NotFound("screenshot")
	}
	file := filepath.Join(s.index.CollectionDir(j.ID), "qa", parts[1], qa.PicturesDir, parts[2])
	return &endpoint.File{Type: "image/jpeg", Path: file}, nil
}
