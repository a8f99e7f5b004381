package jobs

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/copal-archive/copal/internal/server/endpoint"
)

// An UpdateRequest changes a job, running or not. What it leaves out stays as it is.
type UpdateRequest struct {
	Name       *string `json:"name,omitempty"`
	Collection *string `json:"collection,omitempty" doc:"The id of a curator's collection, or empty for none."`
	Decision   *string `json:"decision,omitempty" enum:"accepted,rejected," doc:"Readers get nothing of a rejected job."`
	CrawlChange
}

// A CrawlChange is for crawls and tests.
type CrawlChange struct {
	Seeds        []string `json:"seeds,omitempty" doc:"To add."`
	Exclude      []string `json:"exclude,omitempty" doc:"Regular expressions to add."`
	ExcludePlain []string `json:"exclude_plain,omitempty" doc:"Plain patterns to add, such as /print/, *.pdf or ?share=."`
	NotTrap      []string `json:"not_trap,omitempty" doc:"Regular expressions to add, for URLs that are never a trap."`
	Remove       []string `json:"remove,omitempty" doc:"Added seeds and patterns, to remove."`
	JobFile      string   `json:"job_file,omitempty" doc:"To replace its own, and all that overrides it."`
	Overrides

	Every    *string   `json:"every,omitempty" doc:"Empty for no repeats."`
	Schedule *Schedule `json:"schedule,omitempty" doc:"Instead of every."`
}

// Update takes effect before the next page starts. A finished crawl continues with the URLs that the change allows.
func (s *Service) Update(ctx context.Context, ref endpoint.Ref, in UpdateRequest) (j *Job, err error) {
	if err := s.checkCollection(ctx, *cmp.Or(in.Collection, new(""))); err != nil {
		return nil, err
	}
	if reflect.ValueOf(in.CrawlChange).IsZero() { // so nothing that is running needs to know
		j, err = s.store.update(ctx, ref.ID, in.applyToRecord)
	} else {
		j, err = s.updateAndWake(ctx, ref.ID, func(j *Job) error {
			if err := in.applyToRecord(j); err != nil {
				return err
			}
			return s.changeCrawl(ctx, j, in.CrawlChange)
		})
	}
	if err != nil || in.Decision == nil {
		return j, err
	}
	return j, s.env.Withheld.LoadRejected(context.WithoutCancel(ctx))
}

func (in UpdateRequest) applyToRecord(j *Job) (err error) {
	j.Collection = *cmp.Or(in.Collection, &j.Collection)
	j.Decision = *cmp.Or(in.Decision, &j.Decision)
	if in.Name != nil {
		j.Name, err = endpoint.CleanName(*in.Name)
	}
	return err
}

func (s *Service) changeCrawl(ctx context.Context, j *Job, in CrawlChange) error {
	if j.Kind == KindPage {
		return endpoint.Errorf(http.StatusConflict, "A single page has no settings to change. Start a crawl instead.")
	}
	in.applyToSettings(j)
	settings, err := s.checkedSettingsOf(j)
	if err != nil {
		return err
	}
	if j.State == Finished && j.Kind == KindCrawl && in.mayAllowMore() {
		j.goOn()
	}
	if j.Kind == KindCrawl && j.State != Running && len(in.Exclude)+len(in.ExcludePlain)+len(in.Remove) > 0 {
		if j.Progress.Queued, err = countQueued(ctx, settings); err != nil {
			return err
		}
		j.Limited = j.Limited && j.Progress.Queued > 0
	}
	if in.Every == nil && in.Schedule == nil {
		return nil
	}
	return j.setRepeat(*cmp.Or(in.Every, new("")), in.Schedule, s.env.Now())
}

func (in CrawlChange) applyToSettings(j *Job) {
	isRemoved := func(text string) bool { return slices.Contains(in.Remove, text) }
	merged := func(old, added []string) []string {
		isAdded := func(text string) bool { return slices.Contains(added, text) }
		return append(slices.DeleteFunc(slices.DeleteFunc(old, isRemoved), isAdded), added...)
	}
	for _, seed := range j.Seeds {
		if isRemoved(seed) && !slices.Contains(j.Withdrawn, seed) {
			j.Withdrawn = append(j.Withdrawn, seed)
		}
	}
	j.Seeds = merged(j.Seeds, in.Seeds)
	j.Exclude = merged(j.Exclude, in.Exclude)
	j.ExcludePlain = merged(j.ExcludePlain, in.ExcludePlain)
	j.NotTrap = merged(j.NotTrap, in.NotTrap)
	if in.JobFile != "" {
		j.JobFile, j.Overrides = in.JobFile, Overrides{}
	}
	j.Overrides = Overrides{
		Limit: cmp.Or(in.Limit, j.Limit), Depth: cmp.Or(in.Depth, j.Depth),
		Robots: cmp.Or(in.Robots, j.Robots), Variants: cmp.Or(in.Variants, j.Variants),
	}
}

func (in CrawlChange) mayAllowMore() bool {
	return len(in.Seeds)+len(in.NotTrap)+len(in.Remove) > 0 || in.JobFile != "" || in.Overrides != Overrides{}
}

// StartForReal makes a test the crawl that it was a test of.
func (s *Service) StartForReal(ctx context.Context, in endpoint.Ref) (*Job, error) {
	j, err := s.updateAndWake(ctx, in.ID, func(j *Job) error {
		if j.Kind != KindTest {
			return endpoint.Errorf(http.StatusConflict, "Only a test can be started for real. Resume this job instead.")
		}
		j.Kind, j.Created, j.Forecast, j.Progress = KindCrawl, time.Now().UTC(), nil, Progress{}
		j.goOn()
		return nil
	})
	return j, err
}
