// Package qa replays an archive's pages offline, reports what is missing, and can patch it from the live web.
package qa

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/net/hostlimit"
)

// A Config says what to check, and how.
type Config struct {
	Archive  *archive.Reader   // which includes the Capturer's collection, if it has one
	Capturer *capture.Capturer // with a collection, for Patch
	Dir      string            // for the results
	Name     string            // of what is checked
	Source   string            // identifies it; a run resumes an unfinished one of the same source and settings

	Pages  []*archive.Page // if not all of the archive's
	URLs   []string        // or else these, which need not be pages, or in the archive
	Sample int             // how many pages, spread evenly; 0 for all

	Viewer  bool // open each page in the readers' viewer too
	Patch   bool
	Verify  bool          // put the verdict in every page's record, not only in those that were patched
	PerHost int           // pages being patched at once on one host
	Delay   time.Duration // between them

	// OnResult is called for each page, one call at a time.
	OnResult func(*Result, Summary)

	CrawlRules *coordinator.Rules         // by which a patch follows links, if not those that the collection's crawl last ran with
	OnCrawl    func(coordinator.Progress) // is told the counts of that crawl after a patch
}

// A Summary counts what a run has found, over resumes.
type Summary struct {
	Pages     int `json:"pages"`
	Of        int `json:"of"` // how many there are to do
	WithGaps  int `json:"pages_with_gaps"`
	Gaps      int `json:"gaps"`
	GapsFound int `json:"gaps_before"` // before patching
	Patched   int `json:"patched"`
	Gone      int `json:"gone"`
	Unread    int `json:"unreadable_pages"`
	InViewer  int `json:"pages_failing_in_viewer,omitempty"`
}

func (s *Summary) add(r *Result) {
	s.Pages++
	s.WithGaps += min(r.Gaps, 1)
	s.Gaps += r.Gaps
	s.GapsFound += r.GapsFound
	s.Patched += len(r.Patched)
	s.Gone += len(r.Gone)
	s.InViewer += min(len(r.ViewerFaults), 1)
}

type run struct {
	Config
	viewerOrigin string
	results      *resultsFile
	hosts        hostlimit.Limiter

	mu      sync.Mutex // guards what follows, and appending to results
	summary Summary
	followUps
}

// Run checks the pages and writes the reports, also when ctx ends first.
func Run(ctx context.Context, cfg Config) (Summary, error) {
	r := &run{Config: cfg, hosts: hostlimit.Limiter{Pause: cfg.Delay}, followUps: newFollowUps()}
	pages, err := r.selectPages()
	if err != nil {
		return Summary{}, err
	}
	if cfg.Viewer {
		stopViewer, err := r.startViewer(ctx)
		if err != nil {
			return Summary{}, err
		}
		defer stopViewer()
	}
	r.results, err = openResults(cfg.Dir, r.settings(), func(earlier *Result) {
		r.noteResult(earlier)
		r.summary.add(earlier)
	})
	if err != nil {
		return Summary{}, err
	}
	checkErr := r.checkAll(ctx, r.withoutRetries(pages))
	if checkErr == nil && r.Patch {
		checkErr = r.followUp(ctx)
	}
	reportErr := r.writeReports()
	closeErr := r.results.close(checkErr == nil)
	return r.summary, errors.Join(checkErr, reportErr, closeErr)
}

// withoutRetries sets aside the pages that a patch is to capture again. Those being verified were captured just now.
func (r *run) withoutRetries(pages iter.Seq2[*archive.Page, error]) iter.Seq2[*archive.Page, error] {
	return func(yield func(*archive.Page, error) bool) {
		for page, err := range pages {
			if err == nil && r.Patch && !r.Verify && page.Outcome.LacksPage() && !r.isChecked(page.ID) {
				r.retry[page.URL] = page
			} else if !yield(page, err) {
				return
			}
		}
	}
}

func (r *run) isChecked(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.checked[id]
}

// checkAll checks the pages that have no result yet.
func (r *run) checkAll(ctx context.Context, pages iter.Seq2[*archive.Page, error]) error {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(r.Capturer.Concurrency(""))
	var storeErr error
	for page, err := range pages {
		if working.Err() != nil {
			break
		}
		if errors.Is(err, archive.ErrStore) {
			storeErr = err
			break
		}
		if err != nil {
			r.updateSummary(func(s *Summary) { s.Unread++ })
		} else if !r.isChecked(page.ID) {
			group.Go(func() error { return r.checkAndSave(working, page) })
		}
	}
	err := group.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(storeErr, err)
}

// settings identifies the run, so that only the same one resumes it.
func (r *run) settings() string {
	settings := fmt.Sprintf("%s patch=%t sample=%d", r.Source, r.Patch, r.Sample)
	if r.Viewer {
		settings += " viewer"
	}
	if r.Pages == nil {
		return settings
	}
	list := sha256.New()
	for _, page := range r.Pages {
		fmt.Fprintln(list, page.ID)
	}
	return fmt.Sprintf("%s pages=%.8x", settings, list.Sum(nil))
}

func (r *run) updateSummary(change func(*Summary)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.summary)
}

func (r *run) pagesDone() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.summary.Pages
}

func (r *run) checkAndSave(ctx context.Context, page *archive.Page) error {
	result, err := r.check(ctx, page)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.results.add(result); err != nil {
		return err
	}
	r.summary.add(result)
	r.noteResult(result)
	if r.OnResult != nil {
		r.OnResult(result, r.summary)
	}
	return nil
}
