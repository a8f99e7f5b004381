package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/config"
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

// A CaptureRequest asks for one page.
type CaptureRequest struct {
	URL      string `json:"url"`
	Mobile   bool   `json:"mobile,omitempty"`
	FullPage bool   `json:"full_page,omitempty"`
}

// Capture starts a job that captures one page ahead of all crawls, and verifies it.
func (s *Service) Capture(ctx context.Context, in CaptureRequest) (*Job, error) {
	var address config.Address
	if err := address.UnmarshalText([]byte(in.URL)); err != nil {
		return nil, endpoint.Invalid("Give the address of a web page, such as https://example.org/. %v", err)
	}
	settings := map[string]any{"seeds": address.WithFragment(), "mode": "browser", "mobile": in.Mobile, "full-page": in.FullPage}
	jobFile, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	return s.add(ctx, &Job{Kind: KindPage, JobFile: string(jobFile)})
}

// A CrawlRequest asks for a crawl, by a few settings or by a job file.
type CrawlRequest struct {
	Name    string   `json:"name,omitempty"`
	Every   string   `json:"every,omitempty" doc:"Crawl again this long after each end, such as 24h."`
	JobFile string   `json:"job_file,omitempty" doc:"Its text. It replaces the settings below."`
	Seeds   []string `json:"seeds,omitempty"`
	Scope   string   `json:"scope,omitempty" doc:"page, prefix, host, domain or any"`
	Mode    string   `json:"mode,omitempty" doc:"auto, browser or classic"`
	Delay   string   `json:"delay,omitempty" doc:"Between pages on one host, such as 1s."`
	Depth   *int     `json:"depth,omitempty"`
	Limit   int      `json:"limit,omitempty" doc:"Pages in all."`
}

// Crawl starts a crawl.
func (s *Service) Crawl(ctx context.Context, in CrawlRequest) (*Job, error) {
	j := &Job{Kind: KindCrawl, Name: in.Name}
	err := j.setRepeat(in.Every)
	if err != nil {
		return nil, err
	}
	if j.JobFile, err = in.toJobFile(); err != nil {
		return nil, err
	}
	return s.add(ctx, j)
}

func (in CrawlRequest) toJobFile() (string, error) {
	if in.JobFile != "" {
		if len(in.Seeds) > 0 {
			return "", endpoint.Invalid("Give either seeds or a job file. Put the seeds in the file.")
		}
		return in.JobFile, nil
	}
	if _, err := parseAll[config.Address](in.Seeds); err != nil {
		return "", err
	}
	in.Name, in.Every = "", ""                    // a job file has no such keys
	text, err := json.MarshalIndent(in, "", "  ") // JSON is YAML too
	return string(text), err
}

func (s *Service) add(ctx context.Context, j *Job) (*Job, error) {
	j.ID = database.NewID()
	j.State = Running
	j.Created = time.Now().UTC()
	settings, err := s.env.settingsOf(j)
	if err != nil {
		return nil, endpoint.Invalid("%v", err)
	}
	if settings.Unseeded() {
		return nil, endpoint.Invalid("Give at least one seed: the address of a page to start from.")
	}
	name := cmp.Or(strings.TrimSpace(j.Name), settings.Metadata["title"], settings.TrustedURLs()[0])
	j.Name = strings.ToValidUTF8(name[:min(len(name), endpoint.MaxName)], "")
	if err := s.store.insert(ctx, j); err != nil {
		return nil, err
	}
	s.runner.start(j.ID)
	return j, nil
}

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
		if j.QA != nil && j.QA.State == Running {
			j.QA.State = Stopped
			return nil
		}
		if j.State != Finished {
			j.State = Stopped
		}
		return j.setRepeat("")
	})
	s.runner.cancel(in.ID)
	return j, err
}

// Resume continues a job or, if it is finished, crawls it again.
func (s *Service) Resume(ctx context.Context, in endpoint.Ref) (*Job, error) {
	return s.updateAndWake(ctx, in.ID, func(j *Job) error {
		if j.Busy() {
			return endpoint.Errorf(http.StatusConflict, "The job, or its QA, is running already.")
		}
		j.start(j.State == Finished || j.Recrawl)
		return nil
	})
}

// An UpdateRequest changes a crawl, running or not.
type UpdateRequest struct {
	endpoint.Ref
	Seeds   []string `json:"seeds,omitempty" doc:"To add."`
	Exclude []string `json:"exclude,omitempty" doc:"Regular expressions to add."`
	NotTrap []string `json:"not_trap,omitempty" doc:"Regular expressions to add, for URLs that are never a trap."`
	Remove  []string `json:"remove,omitempty" doc:"Added expressions, to remove."`
	Every   *string  `json:"every,omitempty" doc:"Empty for no repeats."`
}

// Update takes effect before the next page starts. A finished crawl continues with the URLs that the change allows.
func (s *Service) Update(ctx context.Context, in UpdateRequest) (*Job, error) {
	return s.updateAndWake(ctx, in.ID, func(j *Job) error {
		if j.Kind != KindCrawl {
			return endpoint.Errorf(http.StatusConflict, "A single page has nothing to change. Start a crawl instead.")
		}
		removed := func(text string) bool { return slices.Contains(in.Remove, text) }
		j.Seeds = append(j.Seeds, in.Seeds...)
		j.Exclude = append(slices.DeleteFunc(j.Exclude, removed), in.Exclude...)
		j.NotTrap = append(slices.DeleteFunc(j.NotTrap, removed), in.NotTrap...)
		if _, err := s.env.settingsOf(j); err != nil {
			return endpoint.Invalid("%v", err)
		}
		if j.State == Finished && len(in.Seeds)+len(in.NotTrap)+len(in.Remove) > 0 {
			j.start(false)
		}
		return j.setRepeat(*cmp.Or(in.Every, &j.Every))
	})
}

// A QARequest asks for a QA run.
type QARequest struct {
	endpoint.Ref
	Patch  bool  `json:"patch,omitempty" doc:"Fetch what is missing: of the pages with known gaps or, before any run, of all."`
	Sample int   `json:"sample,omitempty" doc:"Check only this many pages."`
	Page   int64 `json:"page,omitempty" doc:"Only this page."`
}

// StartQA replays the job's pages offline, and may patch them.
func (s *Service) StartQA(ctx context.Context, in QARequest) (*Job, error) {
	if in.Page != 0 {
		page, err := s.env.Index.Page(ctx, fmt.Sprint(in.Page))
		if err != nil {
			return nil, err
		}
		if page.Collection != in.ID {
			return nil, endpoint.NotFound("page in this collection")
		}
	}
	return s.updateAndWake(ctx, in.ID, func(j *Job) error {
		if j.Busy() {
			return endpoint.Errorf(http.StatusConflict, "The job is running. Pause it, or wait for it to end.")
		}
		if j.Progress.Done == 0 || in.Sample < 0 {
			return endpoint.Invalid("There are no pages to check.")
		}
		j.QA = &QARun{ID: database.NewID(), State: Running, Patch: in.Patch, Sample: in.Sample, Page: in.Page}
		return nil
	})
}
