package jobs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/qa"
	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/server/database"
)

// A QARun is a job's latest run of quality assurance.
type QARun struct {
	ID      string     `json:"id"`
	State   State      `json:"state"`
	Error   string     `json:"error,omitempty"`
	Patch   bool       `json:"patch"`
	Verify  bool       `json:"verify,omitempty" doc:"It is the verification of a single page."`
	Sample  int        `json:"sample,omitempty"`
	Page    int64      `json:"page,omitempty"`
	Summary qa.Summary `json:"summary"`
}

func (q *QARun) finish(failure error) {
	q.State = Finished
	if failure != nil {
		q.State = Failed
		q.Error = failure.Error()
	}
}

// runQA carries out a job's QARun, and stores each page's review as it comes.
func runQA(ctx context.Context, env *Environment, store *Store, reviews *Reviews, j *Job) (err error) {
	settings, err := env.settingsOf(j)
	if err != nil {
		return err
	}
	options, err := settings.Options(capture.Browser, env.Log)
	if err != nil {
		return err
	}
	options.Archive.Patch = j.QA.Patch
	browser, err := env.Browser(ctx)
	if err != nil {
		return err
	}
	cfg, closeAll, err := qa.OpenSharingBrowser(ctx, browser, []string{settings.Output}, "", options, archive.ReadOptions{Log: env.Log})
	if err != nil {
		return err
	}
	defer func() {
		closeErr := closeAll()
		if err == nil {
			err = closeErr
		}
	}()
	switch {
	case j.QA.Page == 0 && !j.QA.Patch:
		err = clearEarlierRuns(ctx, reviews, j, cfg.Dir)
	case !j.QA.Verify:
		cfg.Pages, err = selectPages(ctx, reviews, j, cfg.Archive)
	}
	if err != nil {
		return err
	}
	cfg.Dir = filepath.Join(cfg.Dir, j.QA.ID)
	cfg.Name = j.Name
	cfg.Sample = j.QA.Sample
	cfg.Verify = j.QA.Verify
	cfg.Viewer = j.Kind == KindPage && viewer.Ready() == nil
	cfg.PerHost = settings.PerHost
	cfg.Delay = settings.Delay

	var saveErrs firstError
	if j.Kind == KindCrawl {
		cfg.CrawlRules = settings.Rules()
		cfg.OnCrawl = func(p coordinator.Progress) {
			saveErrs.keep(saveProgress(ctx, store, j.ID, Progress{p.Done, p.Queued, p.Bytes, p.Outcomes}))
		}
	}
	cfg.OnResult = func(result *qa.Result, summary qa.Summary) {
		saveErrs.keep(reviews.save(context.WithoutCancel(ctx), j, result))
		saveErrs.keep(saveSummary(ctx, store, j, summary))
	}
	summary, err := qa.Run(ctx, cfg)
	saveErrs.keep(saveSummary(ctx, store, j, summary))
	if err != nil {
		return err
	}
	if j.Kind == KindPage && j.QA.Patch {
		saveErrs.keep(countLatestCapture(ctx, store, j, cfg.Archive))
	}
	return saveErrs.err
}

// countLatestCapture gives a single page's job the verdict that its patch has left.
func countLatestCapture(ctx context.Context, store *Store, j *Job, collection *archive.Reader) error {
	progress := j.Progress
	for page, err := range collection.Pages() {
		if err == nil && page.Outcome != archive.Skipped {
			progress.Outcomes = map[archive.Outcome]int{page.Outcome: 1}
		}
	}
	return saveProgress(ctx, store, j.ID, progress)
}

func saveProgress(ctx context.Context, store *Store, id string, progress Progress) error {
	store.live.with(id, func(e *liveEntry) { e.progress = &progress })
	_, err := store.update(ctx, id, func(j *Job) error {
		if j.State == Finished {
			j.noteEmptiness()
		}
		return nil
	})
	return err
}

// firstError lets a run continue when one page's review cannot be saved, and fail at its end.
type firstError struct{ err error }

func (f *firstError) keep(err error) {
	if f.err == nil {
		f.err = err
	}
}

func saveSummary(ctx context.Context, store *Store, j *Job, summary qa.Summary) error {
	_, err := store.update(ctx, j.ID, func(current *Job) error {
		if current.QA.ID == j.QA.ID {
			current.QA.Summary = summary
		}
		return nil
	})
	return err
}

// clearEarlierRuns deletes the results of a job's earlier runs, unless the current run is being resumed.
func clearEarlierRuns(ctx context.Context, reviews *Reviews, j *Job, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, j.QA.ID)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := reviews.deleteAll(ctx, j.ID); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !entry.IsDir() || !database.IsID(entry.Name()) { // it is that of `copal qa`
			continue
		}
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return err
}

// selectPages returns the one page that a run names, or else those with known gaps. Nil means all pages.
func selectPages(ctx context.Context, reviews *Reviews, j *Job, collection *archive.Reader) ([]*archive.Page, error) {
	ids, err := reviews.recordIDsToCheck(ctx, j)
	if err != nil {
		return nil, err
	}
	var pages []*archive.Page
	for _, id := range ids {
		page, err := collection.Page(id)
		if err != nil {
			return nil, err
		}
		if page != nil {
			pages = append(pages, page)
		}
	}
	return pages, nil
}
