package ui

import (
	"context"

	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/search"
)

type pageList = database.List[search.Page]

type pagesScreen struct {
	Search search.Query
	Within *search.Collection
	Jobs   *database.List[*jobs.Job] // the first in a curator's collection, for a curator
	*pageList
}

func (u *UI) pagesScreen(ctx context.Context, in search.Query) (s pagesScreen, err error) {
	s.Search = in
	if in.Collection != "" {
		if s.Within, err = u.Index.Collection(ctx, endpoint.Ref{ID: in.Collection}); err != nil {
			return s, err
		}
	}
	if s.Within != nil && s.Within.IsNamed && !access.AppliesTo(ctx) {
		if s.Jobs, err = u.Jobs.List(ctx, jobs.ListRequest{Collection: in.Collection, Paging: database.Paging{Limit: 5}}); err != nil {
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
