// Package replay is the origin on which readers travel through the archive. It also packs collections for download.
package replay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/replay/wayback"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/catalog"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/search"
)

// A Site is the origin where archived pages are replayed.
type Site struct {
	URL        *url.URL
	ConsoleURL *url.URL
	Guard      *auth.Guard
	Index      *search.Index
	Catalog    *catalog.Catalog
	Cache      *WACZCache
	Log        *slog.Logger
}

// A Link is where a page is replayed.
type Link struct {
	URL string `json:"url" doc:"For a browser to open within five minutes."`
}

// Link returns where the user of the request can replay a page.
func (s *Site) Link(ctx context.Context, in endpoint.Ref) (*Link, error) {
	if err := viewer.Ready(); err != nil {
		return nil, endpoint.Errorf(http.StatusServiceUnavailable, "On the server, %v.", err)
	}
	page, err := s.Index.Page(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if err := s.Index.Update(ctx, page.Collection); err != nil { // which an upgrade may not have reached yet
		return nil, err
	}
	target := url.Values{"url": {page.URL}, "ts": {wayback.Timestamp(page.Time)}}
	return &Link{fmt.Sprintf("%s/enter/%s?ticket=%s#%s", s.URL, page.Collection, s.Guard.LinkTicket(ctx), target.Encode())}, nil
}

// Handler serves the archive.
func (s *Site) Handler() http.Handler {
	archive := wayback.New(wayback.Config{Archive: s.Catalog, Origin: s.URL, Admit: s.admit, Log: s.Log})
	return viewer.WithoutRebinding(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/enter/") {
			archive.ServeHTTP(w, r)
		} else if err := s.Guard.EnterReplay(w, r); err != nil {
			archive.WriteError(w, r, s.explain(err))
		} else {
			http.Redirect(w, r, "/", http.StatusSeeOther) // whose script opens the page that the fragment names
		}
	}), s.URL.Hostname())
}

func (s *Site) admit(r *http.Request, address string) (wayback.Links, error) {
	links := wayback.Links{Search: s.ConsoleURL.String() + "/pages"}
	token, err := s.Guard.AuthorizeReplay(r)
	if err != nil {
		return links, s.explain(err)
	}
	if token.Role == auth.Curator {
		links.Capture = s.ConsoleURL.String() + "/?url=" + url.QueryEscape(address)
	}
	return links, nil
}

func (s *Site) explain(err error) error {
	if !errors.Is(err, auth.ErrBadTicket) {
		return err
	}
	return &wayback.Refusal{
		Status:  http.StatusUnauthorized,
		Message: "Your session has ended, or this archive is not open to you. Open the page again from " + s.ConsoleURL.String() + "/pages",
	}
}
