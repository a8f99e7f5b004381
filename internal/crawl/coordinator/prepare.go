package coordinator

import (
	"context"
	"iter"
	"net/url"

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

// prepare adds the seeds, and restores the state in which the last run ended.
func (c *coordinator) prepare(ctx context.Context, seeds iter.Seq2[scope.Seed, error]) (err error) {
	if c.log, err = openLog(c.dir); err != nil {
		return err
	}
	isLost, err := c.hasLostFrontier(ctx)
	if err != nil {
		return err
	}
	if err := c.frontier.WithdrawSeeds(ctx, c.cfg.Withdrawn); err != nil {
		return err
	}
	scopes, err := c.addSeeds(ctx, seeds)
	if err == nil && isLost {
		err = c.restoreFrontier(ctx)
	}
	if err != nil {
		return err
	}
	err = c.frontier.Update(ctx, func(tx *frontier.Tx) error {
		if err := c.resume(ctx, tx); err != nil {
			return err
		}
		if err := c.addChangeLogs(ctx, tx, scopes); err != nil {
			return err
		}
		return c.addSearches(ctx, tx)
	})
	if err != nil {
		return err
	}
	if c.cfg.Cluster == nil && c.remote.FileCount() > 0 { // there is no worker to wait for
		if err := c.reclaim(ctx, nil, c.remote.Files()); err != nil {
			return err
		}
	}
	hasSeeds, err := c.frontier.HasSeeds(ctx)
	if err != nil {
		return err
	}
	if !hasSeeds {
		return ErrNoSeeds
	}
	if err := c.reopen(ctx); err != nil {
		return err
	}
	_, _, err = c.step(ctx, nil, false)
	return err
}

// addSeeds returns the scopes of the first maxLogScopes seeds.
func (c *coordinator) addSeeds(ctx context.Context, seeds iter.Seq2[scope.Seed, error]) (scopes []scope.Scope, err error) {
	if seeds == nil {
		return nil, nil
	}
	err = c.frontier.AddSeeds(ctx, func(yield func(scope.Seed, error) bool) {
		for seed, err := range seeds {
			if err == nil && len(scopes) < maxLogScopes {
				scopes = append(scopes, seed.Scope(c.cfg.Scope))
			}
			if !yield(seed, err) {
				return
			}
		}
	}, c.cfg.Scope)
	return scopes, err
}

func (c *coordinator) resume(ctx context.Context, tx *frontier.Tx) error {
	if c.cfg.Recrawl {
		if err := tx.Recrawl(ctx); err != nil {
			return err
		}
	}
	files, err := tx.AwaitedFiles(ctx)
	if err != nil {
		return err
	}
	for _, file := range files {
		c.remote.AwaitFile(file)
	}
	usage, err := tx.Usage(ctx, "")
	if err != nil {
		return err
	}
	c.bytes = usage.Bytes
	if c.doneBefore, err = tx.PagesBefore(ctx); err != nil {
		return err
	}
	if c.isRestoring, err = tx.IsRestoring(ctx); err != nil {
		return err
	}
	return c.noteStart(ctx, tx)
}

func (c *coordinator) addChangeLogs(ctx context.Context, tx *frontier.Tx, seedScopes []scope.Scope) error {
	for _, log := range c.cfg.ChangeLogs {
		scopes := seedScopes
		if len(scopes) == 0 {
			scopes = []scope.Scope{scope.Of(scope.Domain, log)}
		}
		for _, s := range scopes {
			if err := tx.AddSpecial(ctx, log, frontier.Index, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *coordinator) addSearches(ctx context.Context, tx *frontier.Tx) error {
	kind := c.cfg.Scope
	if kind == scope.Prefix { // results seldom lie below their form
		kind = scope.Host
	}
	for _, search := range c.cfg.Searches {
		for _, term := range search.Terms {
			u, err := search.Page.Resolve("#" + url.Values{"form": {search.Form}, "field": {search.Field}, "term": {term}}.Encode())
			if err != nil {
				return err
			}
			if err := tx.AddSpecial(ctx, u, frontier.Search, scope.Of(kind, u)); err != nil {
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
