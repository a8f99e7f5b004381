// Package wayback serves an archive to readers and to programs: pages under a banner, records as they were archived, a CDX
// index, and Memento (RFC 7089). Archived scripts run in its origin, so give it one where they can do no harm.
package wayback

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/replay/lookup"
	"github.com/copal-archive/copal/internal/replay/viewer"
)

// An Archive is all that a Server shows.
type Archive interface {
	Replay(page *archive.Page) *lookup.PageReplay
	PagesAt(time.Time) ([]*archive.Page, error)
	EntriesBetween(ctx context.Context, fromKey, toKey string) iter.Seq2[archive.Entry, error]
}

// Links lead from the banner to the rest of the archive's site.
type Links struct {
	Search  string `json:"search"`
	Capture string `json:"capture,omitempty"`
}

// A Config says what a Server shows, and to whom. Only Archive need be set.
type Config struct {
	Archive Archive
	Origin  *url.URL // as readers have it, if a proxy stands before the server
	Pages   func() iter.Seq2[*archive.Page, error]
	Log     *slog.Logger

	// Admit returns the links for a request about a URL, or else a *Refusal.
	Admit func(r *http.Request, url string) (Links, error)
}

// A Refusal is an error whose message is for the reader.
type Refusal struct {
	Status  int
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func badRequest(message string) error { return &Refusal{http.StatusBadRequest, message} }

// A Server is an http.Handler for the root of an origin.
type Server struct {
	Config
	visits *visits
}

// New returns a server of an archive.
func New(cfg Config) *Server {
	if cfg.Log == nil {
		cfg.Log = slog.New(slog.DiscardHandler)
	}
	if cfg.Admit == nil {
		cfg.Admit = func(*http.Request, string) (Links, error) { return Links{Search: "/"}, nil }
	}
	return &Server{Config: cfg, visits: newVisits(cfg.Archive)}
}

var (
	datedPath = regexp.MustCompile(`^/web/(\d+)([a-z]+_)?/(.+)`)
	homePath  = regexp.MustCompile(`^/(view/[^/]+/)?$`)
	filePath  = regexp.MustCompile(`^/(copal/static/|ruffle/|(replaywebpage-)?sw\.js$)`)
)

// ServeHTTP routes by itself, since a ServeMux would tidy the URL within a path.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	viewer.SetPolicy(w.Header())
	if err := s.route(w, r); err != nil {
		s.WriteError(w, r, err)
	}
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) error {
	if filePath.MatchString(r.URL.Path) {
		return serveFile(w, r)
	}
	links, err := s.Admit(r, r.URL.Query().Get("url"))
	if err != nil {
		return err
	}
	w.Header().Set("Cache-Control", "no-store") // a page may be withheld, or its reader log out
	viewer.AllowLinksTo(w.Header(), links.Search)
	target := requestTarget(r)
	dated := datedPath.FindStringSubmatch(target)
	switch {
	case r.URL.Path == "/copal/record":
		return s.serveWrapped(w, r)
	case r.URL.Path == "/copal/about":
		return s.serveAbout(w, r, links)
	case r.URL.Path == "/web/cdx":
		return s.serveCDX(w, r)
	case homePath.MatchString(r.URL.Path):
		return s.serveHome(w, r, links)
	case strings.HasPrefix(target, timeMapPath):
		return s.serveTimeMap(w, r, strings.TrimPrefix(target, timeMapPath))
	case dated != nil && dated[2] == "id_":
		return s.serveOriginal(w, r, dated[1], dated[3])
	case dated != nil:
		return s.serveFrame(w, r, dated[1], dated[2], dated[3])
	case strings.HasPrefix(target, "/web/"):
		return s.serveTimeGate(w, r, strings.TrimPrefix(target, "/web/"))
	}
	return &Refusal{http.StatusNotFound, "There is nothing at this address. An archived page is at /web/DATE/URL."}
}

// serveFile finds the files anew each time, since `copal setup` may install them while a server runs.
func serveFile(w http.ResponseWriter, r *http.Request) error {
	files, err := viewer.Files()
	if err != nil {
		return &Refusal{http.StatusServiceUnavailable, "On the server, " + err.Error() + "."}
	}
	files.ServeHTTP(w, r)
	return nil
}

// requestTarget returns the path and the query as they were sent.
func requestTarget(r *http.Request) string {
	if strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	return r.URL.RequestURI()
}

func (s *Server) originOf(r *http.Request) string {
	if s.Origin != nil {
		return s.Origin.Scheme + "://" + s.Origin.Host
	}
	return "http://" + r.Host
}

// WriteError tells the reader of a *Refusal, and logs any other error.
func (s *Server) WriteError(w http.ResponseWriter, r *http.Request, err error) {
	refusal, isForReader := errors.AsType[*Refusal](err)
	if !isForReader {
		refusal = &Refusal{http.StatusInternalServerError, "Something went wrong on the server. Its log says what."}
	}
	if !isForReader && r.Context().Err() == nil {
		s.Log.Error("a request for replay failed", "path", r.URL.Path, "error", err)
	}
	http.Error(w, refusal.Message, refusal.Status)
}
