package ui

import (
	"context"
	"fmt"

	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/search"
)

type pageList = database.List[search.Page]

type jobScreen struct {
	*jobs.Job
	Latest, Incomplete *pageList
	Traps              *database.List[jobs.Trap]
	LeftOut            *database.List[*report.Row] // once the crawl has ended
	Captured           *search.PageDetail          // of a single page
}

func (u *UI) jobScreen(ctx context.Context, in endpoint.Ref) (s jobScreen, err error) {
	if s.Job, err = u.Jobs.Get(ctx, in); err != nil {
		return s, err
	}
	paging := database.Paging{Limit: 8}
	if s.Latest, err = u.Index.Search(ctx, search.Query{Collection: in.ID, Paging: paging}); err != nil {
		return s, err
	}
	if s.Kind == jobs.KindPage {
		if len(s.Latest.Items) > 0 && s.State != jobs.Running {
			s.Captured, err = u.Index.PageDetail(ctx, endpoint.Ref{ID: fmt.Sprint(s.Latest.Items[0].ID)})
		}
		return s, err
	}
	withScreenshots, err := u.Index.Search(ctx, search.Query{Collection: in.ID, Paging: paging, HasScreenshot: true})
	if err != nil {
		return s, err
	}
	if len(withScreenshots.Items) > 0 {
		s.Latest = withScreenshots
	}
	if s.Incomplete, err = u.Index.Search(ctx, search.Query{Collection: in.ID, Paging: paging, Incomplete: true}); err != nil {
		return s, err
	}
	if s.State != jobs.Running {
		if s.LeftOut, err = u.Service.LeftOut(ctx, in); err != nil {
			return s, err
		}
	}
	s.Traps, err = u.Service.Traps(ctx, in)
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

type pagesScreen struct {
	Search search.Query
	Within *search.Collection
	*pageList
}

func (u *UI) pagesScreen(ctx context.Context, in search.Query) (s pagesScreen, err error) {
	s.Search = in
	if in.Collection != "" {
		if s.Within, err = u.Index.Collection(ctx, endpoint.Ref{ID: in.Collection}); err != nil {
			return s, err
		}
	}
	s.pageList, err = u.Index.Search(ctx, in)
	return s, err
}

type pageScreen struct {
	*search.PageDetail
	Within   *search.Collection
	Versions *pageList
}

func (u *UI) pageScreen(ctx context.Context, in endpoint.Ref) (s pageScreen, err error) {
	if s.PageDetail, err = u.Index.PageDetail(ctx, in); err != nil {
		return s, err
	}
	if s.Within, err = u.Index.Collection(ctx, endpoint.Ref{ID: s.Collection}); err != nil {
		return s, err
	}
	s.Versions, err = u.Index.Search(ctx, search.Query{URL: s.URL})
	return s, err
}
