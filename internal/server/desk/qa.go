package desk

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/qa"
)

// QA is a job's latest run of quality assurance.
type QA struct {
	ID      string     `json:"id"`
	State   State      `json:"state"`
	Error   string     `json:"error,omitempty"`
	Patch   bool       `json:"patch"`
	Verify  bool       `json:"verify,omitempty" doc:"It is the verification of a single page."`
	Sample  int        `json:"sample,omitempty"`
	Page    int64      `json:"page,omitempty"`
	Summary qa.Summary `json:"summary"`
}

// NewQA asks for a run.
type NewQA struct {
	Ref
	Patch  bool  `json:"patch,omitempty" doc:"Fetch what is missing: of the pages with known gaps or, before any run, of all."`
	Sample int   `json:"sample,omitempty" doc:"Check only this many pages."`
	Page   int64 `json:"page,omitempty" doc:"Only this page."`
}

// StartQA replays the job's pages with no network, and may patch them.
func (d *Desk) StartQA(ctx context.Context, in NewQA) (*Job, error) {
	if in.Page != 0 {
		if p, err := d.page(ctx, fmt.Sprint(in.Page)); err != nil || p.Collection != in.ID {
			return nil, cmp.Or(err, missing("page in this collection"))
		}
	}
	return d.tell(ctx, in.ID, func(j *Job) error {
		if j.Busy() {
			return Problemf(http.StatusConflict, "The job is running. Pause it, or wait for it to end.")
		} else if j.Progress.Done == 0 || in.Sample < 0 {
			return invalid("There are no pages to check.")
		}
		j.QA = &QA{ID: newID(), State: Running, Patch: in.Patch, Sample: in.Sample, Page: in.Page}
		return nil
	})
}

func (d *Desk) review(ctx context.Context, j *Job, _ <-chan struct{}) (conclusion, error) {
	return func(j *Job, failure error) {
		if j.QA.State = Finished; failure != nil {
			j.QA.State, j.QA.Error = Failed, failure.Error()
		}
	}, d.runQA(ctx, j)
}

func (d *Desk) runQA(ctx context.Context, j *Job) (err error) {
	settings, err := d.settingsOf(j)
	if err != nil {
		return err
	}
	options, err := settings.Options(capture.Browser, d.Log)
	if err != nil {
		return err
	}
	options.Archive.Patch = j.QA.Patch
	cfg, closeAll, err := qa.Open(ctx, []string{settings.Output}, "", options, archive.ReadOptions{Log: d.Log})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, closeAll()) }()
	if cfg.Pages, err = d.chosenPages(ctx, j, cfg); err != nil {
		return err
	}
	cfg.Dir, cfg.Sample, cfg.Verify, cfg.PerHost, cfg.Delay = filepath.Join(cfg.Dir, j.QA.ID), j.QA.Sample, j.QA.Verify, settings.PerHost, settings.Delay
	var keepErr error
	keepSummary := func(s qa.Summary) error {
		_, err := d.edit(ctx, j.ID, func(now *Job) error {
			if now.QA.ID == j.QA.ID {
				now.QA.Summary = s
			}
			return nil
		})
		return err
	}
	cfg.OnResult = func(r *qa.Result, s qa.Summary) { keepErr = cmp.Or(keepErr, d.keepReview(j, r), keepSummary(s)) }
	summary, err := qa.Run(ctx, cfg)
	return cmp.Or(err, keepErr, keepSummary(summary))
}

// chosenPages returns nil for all of them. A run that checks them all anew first drops what earlier runs found.
func (d *Desk) chosenPages(ctx context.Context, j *Job, cfg qa.Config) (pages []*archive.Page, err error) {
	if _, notBegun := os.Stat(filepath.Join(cfg.Dir, j.QA.ID)); j.QA.Page == 0 && !j.QA.Patch && notBegun != nil {
		_, err := d.db.ExecContext(ctx, "DELETE FROM reviews WHERE job = ?", j.ID)
		return nil, errors.Join(err, os.RemoveAll(cfg.Dir))
	} else if j.QA.Verify || j.QA.Page == 0 && !j.QA.Patch {
		return nil, nil
	}
	rows, err := d.db.QueryContext(ctx, `SELECT page_id FROM pages WHERE id = ?1
		UNION ALL SELECT page_id FROM reviews JOIN pages ON id = page WHERE reviews.job = ?2 AND ?1 = 0 AND badness >= ?3`, j.QA.Page, j.ID, gapBadness)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		if p, err := cfg.Archive.Page(id); err != nil {
			return nil, err
		} else if p != nil {
			pages = append(pages, p)
		}
	}
	return pages, rows.Err()
}

// A Review is what QA last found of a page.
type Review struct {
	Page int64 `json:"page"`
	qa.Result
	Before string `json:"before,omitempty" doc:"The picture of its replay before it was patched."`
}

// Lacks returns the page's gaps and, if its capture fell short, what a patch would try again.
func (r *Review) Lacks() []capture.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f capture.Finding) bool { return !f.Gap && (!f.Patchable || r.Outcome == archive.Complete) })
}

// gapBadness puts a page that lacks something, and then one that was just patched, before any that only looks different.
const gapBadness = 10_000

func (d *Desk) keepReview(j *Job, r *qa.Result) error {
	review, earlier := Review{Result: *r}, []byte(nil)
	const query = "SELECT id, body FROM pages LEFT JOIN reviews ON page = id WHERE pages.job = ? AND page_id = ?"
	if err := d.db.QueryRowContext(d.alive, query, j.ID, r.ID).Scan(&review.Page, &earlier); err != nil {
		return fmt.Errorf("finding %s in the catalogue: %w", r.URL, err)
	}
	for _, picture := range []*string{&review.Captured, &review.Replayed} {
		if *picture != "" {
			*picture = j.QA.ID + "-" + path.Base(*picture)
		}
	}
	badness := len(review.Lacks())*gapBadness + int(1000*(1-*cmp.Or(r.ScreenshotLikeness, new(1.0)))) + 100*min(len(r.Hints), 10)
	if before := new(Review); len(r.Patched) > 0 {
		_ = json.Unmarshal(earlier, before) // there may be none
		review.Before, badness = before.Replayed, badness+gapBadness/2
	}
	body, err := json.Marshal(review)
	if err == nil {
		_, err = d.db.ExecContext(d.alive, "REPLACE INTO reviews VALUES (?, ?, ?, ?)", review.Page, j.ID, badness, body)
	}
	return err
}

// A PagedRef names a list within something.
type PagedRef struct {
	Ref
	Paging
}

// Reviews lists a job's pages, the worst first.
func (d *Desk) Reviews(ctx context.Context, in PagedRef) (*List[*Review], error) {
	if _, err := d.Job(ctx, in.Ref); err != nil {
		return nil, err
	}
	var badness, page int64 = math.MaxInt64, 0
	_, _ = fmt.Sscanf(in.After, "%d.%d", &badness, &page) // or else from the start
	return list(ctx, d.db, in.Paging, func(rows *sql.Rows) (r *Review, after string, err error) {
		var body []byte
		if err = rows.Scan(&body, &after); err == nil {
			err = json.Unmarshal(body, &r)
		}
		return r, after, err
	}, "SELECT body, badness || '.' || page FROM reviews WHERE job = ? AND (badness, page) < (?, ?) ORDER BY badness DESC, page DESC", in.ID, badness, page)
}

var reviewPicture = regexp.MustCompile(`^([a-z0-9]+)-([a-z0-9-]+\.jpg)$`)

// ReviewPicture returns a picture that a Review names.
func (d *Desk) ReviewPicture(ctx context.Context, in PictureRef) (*File, error) {
	j, err := d.Job(ctx, in.Ref)
	parts := reviewPicture.FindStringSubmatch(in.Kind)
	if err != nil || parts == nil {
		return nil, cmp.Or(err, missing("picture"))
	}
	return &File{Type: "image/jpeg", Path: filepath.Join(d.dirOf(j.ID), "qa", parts[1], qa.PicturesDir, parts[2])}, nil
}
