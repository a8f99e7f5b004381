package jobs

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/copal-archive/copal/internal/qa"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/search"
)

// reportPolicy lets a report have its own style and pictures, and no script.
const reportPolicy = "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; " +
	"frame-ancestors 'none'"

var (
	reportTypes = map[string]string{".html": "text/html; charset=utf-8", ".csv": "text/csv; charset=utf-8", ".json": "application/json"}
	pictureName = regexp.MustCompile(`^[a-z0-9-]+\.jpg$`)
)

// Reports serves those of crawls and of QA. A crawl's is written when it is asked for, unless it is up to date.
type Reports struct {
	store   *Store
	index   *search.Index
	writing singleflight.Group
	written sync.Map // by job, the state of it that its report has
}

// NewReports returns the reports of the jobs in a Store.
func NewReports(store *Store, index *search.Index) *Reports {
	return &Reports{store: store, index: index}
}

// OfCrawl returns a file of a job's report.
func (r *Reports) OfCrawl(ctx context.Context, in endpoint.ImageRef) (*endpoint.File, error) {
	j, err := r.store.Get(ctx, in.Ref)
	if err != nil {
		return nil, err
	}
	if in.Kind != report.FileName && in.Kind != report.CSVFile && in.Kind != report.JSONFile {
		return nil, endpoint.NotFound("report")
	}
	if j.Holdings.Captures == 0 {
		return nil, endpoint.Errorf(http.StatusConflict, "The job has no pages to report on yet.")
	}
	dir, state := r.index.CollectionDir(j.ID), fmt.Sprint(j.Name, j.State, j.Revision, j.Progress, j.Holdings)
	_, err, _ = r.writing.Do(j.ID, func() (any, error) {
		if last, _ := r.written.Load(j.ID); last == state {
			return nil, nil
		}
		if _, err := report.WriteNamed(ctx, dir, j.Name); err != nil {
			return nil, err
		}
		r.written.Store(j.ID, state)
		return nil, nil
	})
	return reportFile(dir, in.Kind), err
}

// OfQA returns a file of the report of a job's last QA run.
func (r *Reports) OfQA(ctx context.Context, in endpoint.ImageRef) (*endpoint.File, error) {
	if in.Kind != qa.ReportFile && in.Kind != qa.GapsFile {
		return nil, endpoint.NotFound("report")
	}
	dir, err := r.dirOfQA(ctx, in.Ref)
	return reportFile(dir, in.Kind), err
}

// PictureOfQA returns a screenshot that the report names.
func (r *Reports) PictureOfQA(ctx context.Context, in endpoint.ImageRef) (*endpoint.File, error) {
	if !pictureName.MatchString(in.Kind) {
		return nil, endpoint.NotFound("screenshot")
	}
	dir, err := r.dirOfQA(ctx, in.Ref)
	return &endpoint.File{Type: "image/jpeg", Path: filepath.Join(dir, qa.PicturesDir, in.Kind)}, err
}

func (r *Reports) dirOfQA(ctx context.Context, in endpoint.Ref) (string, error) {
	j, err := r.store.Get(ctx, in)
	if err != nil {
		return "", err
	}
	if j.QA == nil || j.IsChecking() {
		return "", endpoint.Errorf(http.StatusConflict, "QA writes its report when it ends. Run it, or wait for it.")
	}
	return filepath.Join(r.index.CollectionDir(j.ID), "qa", j.QA.ID), nil
}

func reportFile(dir, name string) *endpoint.File {
	return &endpoint.File{Type: reportTypes[filepath.Ext(name)], Path: filepath.Join(dir, name), Policy: reportPolicy}
}
