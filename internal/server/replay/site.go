// Package replay serves the viewer on an origin of its own, and caches the WACZ files that it shows.
package replay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/search"
)

// A larger collection is replayed one page at a time, since the viewer needs a WACZ and a large one is slow to export.
const (
	maxCollectionBytes = 200e6
	maxCollectionPages = 10_000
)

// A Site is the origin where archived pages are replayed.
type Site struct {
	URL        *url.URL
	ConsoleURL *url.URL
	Guard      *auth.Guard
	Jobs       *jobs.Store
	Index      *search.Index
	Cache      *WACZCache
	Log        *slog.Logger
}

// A Link is where a page is replayed.
type Link struct {
	URL string `json:"url" doc:"For a browser to open within five minutes."`
}

// Link prepares a page's replay for the user of the request.
func (s *Site) Link(ctx context.Context, in endpoint.Ref) (*Link, error) {
	if err := viewer.Ready(); err != nil {
		return nil, endpoint.Errorf(http.StatusServiceUnavailable, "On the server, %v.", err)
	}
	page, err := s.Index.Page(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	j, err := s.Jobs.Get(ctx, endpoint.Ref{ID: page.Collection})
	if err != nil {
		return nil, err
	}
	var only *search.Page
	if j.Progress.Bytes > maxCollectionBytes || j.Progress.Done > maxCollectionPages {
		only = &page
	}
	key, err := s.Cache.ensure(ctx, j.ID, only)
	if err != nil {
		return nil, err
	}
	target := url.Values{"url": {page.URL}, "ts": {strings.Replace(page.Time.Format("20060102150405.000"), ".", "", 1)}}
	ticket := s.Guard.LinkTicket(auth.TokenFrom(ctx))
	return &Link{fmt.Sprintf("%s/enter/%s?ticket=%s#%s", s.URL, key, ticket, target.Encode())}, nil
}

// Handler serves the viewer.
func (s *Site) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /enter/{key}", s.enter)
	mux.HandleFunc("/", s.view)
	return viewer.WithoutRebinding(mux, s.URL.Hostname())
}

func (s *Site) enter(w http.ResponseWriter, r *http.Request) {
	if err := s.Guard.EnterReplay(w, r); err != nil {
		s.writeError(w, r, err)
		return
	}
	http.Redirect(w, r, "/view/"+url.PathEscape(r.PathValue("key"))+"/", http.StatusSeeOther)
}

func (s *Site) view(w http.ResponseWriter, r *http.Request) {
	if err := s.Guard.AuthorizeReplay(r); err != nil {
		s.writeError(w, r, err)
		return
	}
	key, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/view/"), "/")
	handler, err := viewer.New(s.Cache.pathOf(key))
	if err != nil {
		s.writeError(w, r, err)
		return
	}
	http.StripPrefix("/view/"+key, handler).ServeHTTP(w, r)
}

func (s *Site) writeError(w http.ResponseWriter, r *http.Request, err error) {
	expired := "This replay has expired, or is not open to you. Open the page again from the console at " + s.ConsoleURL.String()
	switch {
	case errors.Is(err, auth.ErrBadTicket):
		http.Error(w, expired, http.StatusUnauthorized)
	case errors.Is(err, fs.ErrNotExist): // the WACZ has left the cache
		http.Error(w, expired, http.StatusNotFound)
	default:
		failure := endpoint.ForUser(err, r, s.Log)
		http.Error(w, failure.Message, failure.Status)
	}
}
