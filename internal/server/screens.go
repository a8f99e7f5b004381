package server

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/copal-archive/copal/internal/server/desk"
)

// screens only read. Their forms are sent to the API, by console.js.
func (c *Console) screens() []route {
	const curator, reader = desk.Curator, desk.Reader
	nothing := func(context.Context, struct{}) (any, error) { return nil, nil }
	jobs := screen(c, "/{$}", reader, "jobs", c.desk.Jobs)
	return []route{
		{http.MethodGet, "/login", "", c.logIn},
		{http.MethodPost, "/login", "", c.logIn},
		{http.MethodPost, "/logout", reader, c.logOut},
		{http.MethodGet, jobs.path, reader, func(w http.ResponseWriter, r *http.Request) error {
			if bearerOf(r.Context()).Role == curator {
				return jobs.serve(w, r)
			}
			http.Redirect(w, r, "/pages", http.StatusSeeOther)
			return nil
		}},
		screen(c, "/crawls/new", curator, "new", nothing),
		screen(c, "/jobs/{id}", curator, "job", c.jobScreen),
		screen(c, "/jobs/{id}/qa", curator, "qa", c.qaScreen),
		screen(c, "/tokens", curator, "tokens", c.desk.Tokens),
		screen(c, "/collections", reader, "collections", c.desk.Collections),
		screen(c, "/pages", reader, "pages", c.pagesScreen),
		screen(c, "/pages/{id}", reader, "page", c.pageScreen),
		{http.MethodGet, "/pages/{id}/replay", reader, func(w http.ResponseWriter, r *http.Request) error {
			to, err := call(r, c.replayLink)
			if err == nil {
				http.Redirect(w, r, to.URL, http.StatusSeeOther)
			}
			return err
		}},
	}
}

func screen[In, Out any](c *Console, path string, role desk.Role, name string, gather func(context.Context, In) (Out, error)) route {
	return route{http.MethodGet, path, role, func(w http.ResponseWriter, r *http.Request) error {
		content, err := call(r, gather)
		if err != nil {
			return err
		}
		return c.show(w, r, http.StatusOK, name, content)
	}}
}

func (c *Console) show(w http.ResponseWriter, r *http.Request, status int, name string, content any) error {
	var page bytes.Buffer
	if err := templates()[name].Execute(&page, frame{Screen: name, Bearer: bearerOf(r.Context()), Content: content, url: r.URL}); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // the browser has gone
	return nil
}

type jobScreen struct {
	*desk.Job
	Latest, Lacking *desk.List[desk.Page]
	Traps           *desk.List[desk.Trap]
	Taken           *desk.Detail // of a single page
}

func (c *Console) jobScreen(ctx context.Context, in desk.Ref) (s jobScreen, err error) {
	if s.Job, err = c.desk.Job(ctx, in); err != nil {
		return s, err
	}
	search := desk.Search{Collection: in.ID, Paging: desk.Paging{Limit: 8}}
	if s.Latest, err = c.desk.Pages(ctx, search); err != nil {
		return s, err
	}
	if s.Kind == "page" {
		if len(s.Latest.Items) > 0 && s.State != desk.Running {
			s.Taken, err = c.desk.Page(ctx, desk.Ref{ID: fmt.Sprint(s.Latest.Items[0].ID)})
		}
		return s, err
	}
	search.Pictured = true
	if pictured, err := c.desk.Pages(ctx, search); err == nil && len(pictured.Items) > 0 {
		s.Latest = pictured
	}
	search.Lacking, search.Pictured = true, false
	if s.Lacking, err = c.desk.Pages(ctx, search); err == nil {
		s.Traps, err = c.desk.Traps(ctx, in)
	}
	return s, err
}

type qaScreen struct {
	*desk.Job
	Reviews *desk.List[*desk.Review]
}

func (c *Console) qaScreen(ctx context.Context, in desk.PagedRef) (s qaScreen, err error) {
	if s.Job, err = c.desk.Job(ctx, in.Ref); err == nil {
		in.Limit = 20
		s.Reviews, err = c.desk.Reviews(ctx, in)
	}
	return s, err
}

type pagesScreen struct {
	Search desk.Search
	Within *desk.Collection
	*desk.List[desk.Page]
}

func (c *Console) pagesScreen(ctx context.Context, in desk.Search) (s pagesScreen, err error) {
	if s.Search = in; in.Collection != "" {
		if s.Within, err = c.desk.Collection(ctx, desk.Ref{ID: in.Collection}); err != nil {
			return s, err
		}
	}
	s.List, err = c.desk.Pages(ctx, in)
	return s, err
}

type pageScreen struct {
	*desk.Detail
	Within   *desk.Collection
	Versions *desk.List[desk.Page]
}

func (c *Console) pageScreen(ctx context.Context, in desk.Ref) (s pageScreen, err error) {
	if s.Detail, err = c.desk.Page(ctx, in); err != nil {
		return s, err
	}
	if s.Within, err = c.desk.Collection(ctx, desk.Ref{ID: s.Collection}); err == nil {
		s.Versions, err = c.desk.Pages(ctx, desk.Search{URL: s.URL})
	}
	return s, err
}
