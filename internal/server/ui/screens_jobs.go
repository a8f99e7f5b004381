package ui

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/search"
)

// A collectionChoice is for a menu of curators' collections.
type collectionChoice struct {
	All    []*search.Collection
	Chosen string
}

// Current returns the chosen one, or nil.
func (c collectionChoice) Current() *search.Collection {
	if i := slices.IndexFunc(c.All, func(other *search.Collection) bool { return other.ID == c.Chosen }); i >= 0 {
		return c.All[i]
	}
	return nil
}

func (u *UI) choiceOf(ctx context.Context, chosen string) (collectionChoice, error) {
	all, err := u.Index.NamedCollections(ctx)
	return collectionChoice{all, chosen}, err
}

type jobsScreen struct {
	*database.List[*jobs.Job]
	Collections collectionChoice
}

func (u *UI) jobsScreen(ctx context.Context, in jobs.ListRequest) (s jobsScreen, err error) {
	if s.Collections, err = u.choiceOf(ctx, in.Collection); err != nil {
		return s, err
	}
	s.List, err = u.Jobs.List(ctx, in)
	return s, err
}

type newCrawlScreen struct {
	*jobs.Job   // with no settings yet
	Collections collectionChoice
}

func (u *UI) newCrawlScreen(ctx context.Context, in jobs.ListRequest) (s newCrawlScreen, err error) {
	s.Job = new(jobs.Job)
	s.Collections, err = u.choiceOf(ctx, in.Collection)
	return s, err
}

type jobScreen struct {
	*jobs.Job
	Collections collectionChoice
	Latest      *pageList
	Captured    *search.PageDetail // of a single page

	Settings   *config.Crawl // nil if they cannot be read
	Incomplete *pageList
	Harvests   *database.List[harvests.Harvest]
	Traps      *database.List[jobs.Trap]
	LeftOut    *database.List[*report.Row] // once the crawl has ended
}

// IsNamedByAddress reports whether no one has named the job, so that its page's title says more.
func (s jobScreen) IsNamedByAddress() bool { return strings.HasPrefix(s.Name, "http") }

// HasExcluded reports whether a curator has added this regular expression.
func (s jobScreen) HasExcluded(expression string) bool { return slices.Contains(s.Exclude, expression) }

func (u *UI) jobScreen(ctx context.Context, in endpoint.Ref) (s jobScreen, err error) {
	if s.Job, err = u.Jobs.Get(ctx, in); err != nil {
		return s, err
	}
	if s.Collections, err = u.choiceOf(ctx, s.Collection); err != nil {
		return s, err
	}
	if s.Latest, err = u.Index.Search(ctx, search.Query{Collection: in.ID, Paging: database.Paging{Limit: 8}}); err != nil {
		return s, err
	}
	s.Settings, _ = u.Service.Settings(s.Job) // the job's error says why, once it has run
	switch {
	case s.Kind == jobs.KindCrawl:
		err = u.addCrawl(ctx, &s)
	case len(s.Latest.Items) > 0 && s.State != jobs.Running:
		s.Captured, err = u.Index.PageDetail(ctx, endpoint.Ref{ID: fmt.Sprint(s.Latest.Items[0].ID)})
	}
	return s, err
}

func (u *UI) addCrawl(ctx context.Context, s *jobScreen) error {
	ref, paging := endpoint.Ref{ID: s.ID}, database.Paging{Limit: 8}
	withScreenshots, err := u.Index.Search(ctx, search.Query{Collection: s.ID, Paging: paging, HasScreenshot: true})
	if err != nil {
		return err
	}
	if len(withScreenshots.Items) > 0 {
		s.Latest = withScreenshots
	}
	if s.Incomplete, err = u.Index.Search(ctx, search.Query{Collection: s.ID, Paging: paging, Incomplete: true}); err != nil {
		return err
	}
	if s.Harvests, err = u.Harvests.List(ctx, harvests.ListRequest{Ref: ref, Paging: database.Paging{Limit: 5}}); err != nil {
		return err
	}
	if s.State != jobs.Running {
		if s.LeftOut, err = u.Service.LeftOut(ctx, ref); err != nil {
			return err
		}
	}
	s.Traps, err = u.Service.Traps(ctx, ref)
	return err
}

type excludeScreen struct {
	*jobs.Job
	Asked   jobs.MatchesRequest
	Matches *jobs.Matches
	Failure *endpoint.Error // if the pattern is none
}

func (u *UI) excludeScreen(ctx context.Context, in jobs.MatchesRequest) (s excludeScreen, err error) {
	s.Asked = in
	if s.Job, err = u.Jobs.Get(ctx, in.Ref); err != nil {
		return s, err
	}
	s.Matches, err = u.Service.Matches(ctx, in)
	if errors.As(err, &s.Failure) && s.Failure.Status == http.StatusBadRequest {
		return s, nil
	}
	return s, err
}

type harvestsScreen struct {
	*jobs.Job
	Harvests *database.List[harvests.Harvest]
}

func (u *UI) harvestsScreen(ctx context.Context, in harvests.ListRequest) (s harvestsScreen, err error) {
	if s.Job, err = u.Jobs.Get(ctx, in.Ref); err != nil {
		return s, err
	}
	s.Harvests, err = u.Harvests.List(ctx, in)
	return s, err
}

type harvestScreen struct {
	Job *jobs.Job
	*harvests.Detail
	Shown harvests.Change
}

func (u *UI) harvestScreen(ctx context.Context, in harvests.PagesRequest) (s harvestScreen, err error) {
	s.Shown = in.Change
	if s.Job, err = u.Jobs.Get(ctx, in.Ref); err != nil {
		return s, err
	}
	s.Detail, err = u.Harvests.Pages(ctx, in)
	return s, err
}

type qaScreen struct {
	*jobs.Job
	Reviews *database.List[*jobs.Review]
}

func (u *UI) qaScreen(ctx context.Context, in jobs.ReviewsRequest) (s qaScreen, err error) {
	if s.Job, err = u.Jobs.Get(ctx, in.Ref); err != nil {
		return s, err
	}
	in.Limit = 20
	s.Reviews, err = u.Reviews.List(ctx, in)
	return s, err
}
