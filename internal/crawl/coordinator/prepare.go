package coordinator

import (
	"context"
	"errors"
	"iter"
	"maps"
	"net/url"
	"slices"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxLogScopes bounds the seeds within whose scopes a change log's lines are followed.
const maxLogScopes = 100

// A Search submits terms through the form on a page. Each result is a seed, with at least its host as its scope.
type Search struct {
	Page        *weburl.URL
	Form, Field string
	Terms       []string
}

// prepare takes up where the last run ended.
func (c *coordinator) prepare(ctx context.Context, seeds iter.Seq2[scope.Seed, error]) (err error) {
	if c.log, err = openLog(c.dir); err != nil {
		return err
	}
	var scopes []scope.Scope
	if seeds != nil {
		err := c.frontier.AddSeeds(ctx, func(yield func(scope.Seed, error) bool) {
			for seed, err := range seeds {
				if err == nil && len(scopes) < maxLogScopes {
					scopes = append(scopes, seed.Scope(c.cfg.Scope))
				}
				if !yield(seed, err) {
					return
				}
			}
		}, c.cfg.Scope)
		if err != nil {
			return err
		}
	}
	err = c.frontier.Update(ctx, func(tx *frontier.Tx) error {
		if c.cfg.Recrawl {
			if err := tx.Recrawl(ctx); err != nil {
				return err
			}
		}
		held, err := tx.AwaitedFiles(ctx)
		if err != nil {
			return err
		}
		for _, file := range held {
			c.workers.files[file] = 0
		}
		usage, err := tx.Usage(ctx, "")
		c.bytes = usage.Bytes
		return errors.Join(err, tx.SetFinished(ctx, false), c.addChangeLogs(ctx, tx, scopes), c.addSearches(ctx, tx))
	})
	if err != nil {
		return err
	}
	if c.cfg.Cluster == nil && len(c.workers.files) > 0 { // there is no one to wait for
		if err := c.reclaim(ctx, nil, slices.Collect(maps.Keys(c.workers.files))); err != nil {
			return err
		}
	}
	if has, err := c.frontier.HasSeeds(ctx); err != nil {
		return err
	} else if !has {
		return ErrNoSeeds
	}
	_, _, err = c.step(ctx, nil, false)
	return err
}

func (c *coordinator) addChangeLogs(ctx context.Context, tx *frontier.Tx, scopes []scope.Scope) (err error) {
	for _, log := range c.cfg.ChangeLogs {
		if len(scopes) == 0 {
			err = errors.Join(err, tx.AddSpecial(ctx, log, frontier.Index, scope.Of(scope.Domain, log)))
		}
		for _, s := range scopes {
			err = errors.Join(err, tx.AddSpecial(ctx, log, frontier.Index, s))
		}
	}
	return err
}

func (c *coordinator) addSearches(ctx context.Context, tx *frontier.Tx) error {
	kind := c.cfg.Scope
	if kind == scope.Prefix { // results seldom lie below their form
		kind = scope.Host
	}
	for _, search := range c.cfg.Searches {
		for _, term := range search.Terms {
			u, err := search.Page.Resolve("#" + url.Values{"form": {search.Form}, "field": {search.Field}, "term": {term}}.Encode())
			if err == nil {
				err = tx.AddSpecial(ctx, u, frontier.Search, scope.Of(kind, u))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// searchIn returns the search that addSearches put in u.
func searchIn(u *weburl.URL) *capture.Search {
	values, _ := url.ParseQuery(u.Fragment)
	return &capture.Search{Form: values.Get("form"), Field: values.Get("field"), Term: values.Get("term")}
}
