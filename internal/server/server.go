// Package server connects the parts of `copal serve`: tokens, jobs, search, the API, the screens and replay.
package server

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/api"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/catalog"
	"github.com/copal-archive/copal/internal/server/curation"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/replay"
	"github.com/copal-archive/copal/internal/server/search"
	"github.com/copal-archive/copal/internal/server/ui"
)

const (
	lockFile       = "serve.lock"
	collectionsDir = "collections"
)

// Config holds the operator's settings, which no web user can change.
type Config struct {
	Dir          string
	ConsoleURL   *url.URL // where browsers reach Console
	ReplayURL    *url.URL // where they reach Replay, on another host or port
	Machine      config.Machine
	Cluster      config.Cluster // each collection's store is within Store
	AllowPrivate bool
	Listeners    []netip.AddrPort // of Console and Replay, which no page may reach
	Now          func() time.Time // by which repeats are due; time.Now if nil
	Log          *slog.Logger
}

// A Server runs the jobs in a directory, and has two handlers.
type Server struct {
	Console http.Handler // the API and the screens
	Replay  http.Handler // archived scripts run here, so it needs an origin of its own
	Tokens  *auth.Tokens

	routes []auth.Route

	// Each of these is nil until it is open.
	lock    *flock.Flock
	db      *sql.DB
	catalog *catalog.Catalog
	cache   *replay.WACZCache
	env     *jobs.Environment
	runner  *jobs.Runner
}

// Open locks cfg.Dir, and continues its jobs. The caller must Close the Server.
func Open(ctx context.Context, cfg Config) (*Server, error) {
	if cfg.Log == nil {
		cfg.Log = slog.New(slog.DiscardHandler)
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	cfg.Machine.OwnListeners = withAllInterfaces(cfg.Listeners)
	s := &Server{}
	if err := s.open(ctx, cfg); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) open(ctx context.Context, cfg Config) (err error) {
	if s.lock, err = lockDir(cfg.Dir); err != nil {
		return err
	}
	if s.db, err = database.Open(cfg.Dir); err != nil {
		return err
	}
	store := jobs.NewStore(s.db)
	withheld, err := access.Open(ctx, s.db)
	if err != nil {
		return err
	}
	s.catalog = catalog.New(s.db, filepath.Join(cfg.Dir, collectionsDir), withheld)
	index := search.NewIndex(s.db, filepath.Join(cfg.Dir, collectionsDir), withheld, store.Changes.Add)
	if s.cache, err = replay.OpenWACZCache(ctx, filepath.Join(cfg.Dir, "cache"), index, cfg.Log); err != nil {
		return err
	}
	history := harvests.NewHistory(s.db, index)
	s.env = &jobs.Environment{
		Machine: cfg.Machine, Cluster: cfg.Cluster, AllowPrivate: cfg.AllowPrivate, Index: index, Harvests: history, Withheld: withheld,
		OnDelete: s.forget, Now: cfg.Now, Log: cfg.Log,
	}
	if cfg.Cluster.Redis == "" { // so that a missing Chrome is noticed now
		if _, err := s.env.Browser(ctx); err != nil {
			return err
		}
	}
	reviews := jobs.NewReviews(store, index)
	s.runner = jobs.StartRunner(ctx, s.env, store, reviews)
	service := jobs.NewService(s.runner)

	s.Tokens = auth.NewTokens(s.db)
	guard, err := auth.NewGuard(ctx, s.Tokens, cfg.ConsoleURL, cfg.ReplayURL)
	if err != nil {
		return err
	}
	site := &replay.Site{
		URL: cfg.ReplayURL, ConsoleURL: cfg.ConsoleURL, Guard: guard, Index: index, Catalog: s.catalog, Cache: s.cache, Log: cfg.Log,
	}
	jsonAPI := &api.API{
		Tokens: s.Tokens, Withheld: withheld, Jobs: store, Service: service, Reviews: reviews, Index: index, Replay: site, Log: cfg.Log,
		Reports: jobs.NewReports(store, index), Harvests: history, Collections: curation.NewCollections(s.db, index),
	}
	screens := &ui.UI{
		Guard: guard, Tokens: s.Tokens, Withheld: withheld, Jobs: store, Service: service, Reviews: reviews, Index: index, Replay: site,
		Harvests: history, Log: cfg.Log,
	}
	console := router{guard, cfg.Log}
	s.routes = append(jsonAPI.Routes(console.writeError), screens.Routes(console.writeError)...)
	s.Console = console.handler(s.routes, cfg.ConsoleURL.Hostname())
	s.Replay = site.Handler()
	return nil
}

// forget lets go of the files of a job that is to be deleted.
func (s *Server) forget(job string) {
	s.catalog.Forget(job)
	s.cache.Forget(job)
}

// withAllInterfaces adds the machine's addresses for each listener that is on all of them.
func withAllInterfaces(listeners []netip.AddrPort) []netip.AddrPort {
	all := slices.Clone(listeners)
	interfaces, _ := net.InterfaceAddrs() // without them, loopback is still covered
	for _, listener := range listeners {
		for _, address := range interfaces {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && listener.Addr().IsUnspecified() {
				all = append(all, netip.AddrPortFrom(prefix.Addr(), listener.Port()))
			}
		}
	}
	return all
}

func lockDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another Copal is serving %s: stop that one, or choose another directory", dir)
	}
	return lock, nil
}

// Close interrupts the jobs, which the next Open continues.
func (s *Server) Close() error {
	var errs []error
	if s.cache != nil {
		s.cache.Close()
	}
	if s.runner != nil {
		s.runner.Close()
	}
	if s.env != nil {
		errs = append(errs, s.env.Close())
	}
	if s.catalog != nil {
		s.catalog.Close()
	}
	if s.db != nil {
		errs = append(errs, s.db.Close())
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Close())
	}
	return errors.Join(errs...)
}
