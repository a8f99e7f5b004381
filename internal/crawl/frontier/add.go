package frontier

import (
	"context"
	"database/sql"
	"errors"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/crawl/variants"
	"github.com/copal-archive/copal/internal/net/formurl"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A path is one way of getting to a URL.
type path struct {
	scope        scope.Scope
	depth        int
	via, seed    sql.Null[int64]
	priority     int
	role         Role
	staleReferer *weburl.URL // the page that it comes from, if that had nothing new
	stalePattern string      // and that page's own trap pattern, if it has one

	source   *variants.Source // the page that it comes from; nil for a seed or a sitemap
	visit    int              // what is stored of that page for its links
	noFollow bool
}

// fetchURL is what to fetch. A seed keeps its fragment, which a person chose, and so does a form's link, which has its fields there.
func (p path) fetchURL(u *weburl.URL) string {
	if p.depth > 0 && !formurl.IsLink(u) {
		return u.String()
	}
	return u.WithFragment()
}

// addURL records a path to u. It queues a new URL, and makes the links of a visited one due if the path is better.
func (tx *Tx) addURL(ctx context.Context, u *weburl.URL, p path) error {
	var (
		id                 int64
		depth              int
		state              string
		due, trapCandidate bool
		depthInScope       sql.Null[int]
		link               variants.Link
	)
	key, err := tx.keyOf(ctx, u, p)
	if err != nil {
		return err
	}
	err = tx.row(ctx, `
		SELECT u.id, u.depth, u.state, u.visit IS NOT NULL, u.suspect IS NOT NULL AND u.state != 'variant', r.depth,
			u.link_level, u.nofollow
		FROM frontier_urls u LEFT JOIN frontier_reach r ON r.url = u.id AND r.scope = ?
		WHERE u.key = ?`, string(p.scope), key).Scan(&id, &depth, &state, &due, &trapCandidate, &depthInScope, &link.Level, &link.NoFollow)
	if err == nil && state == withdrawn {
		if err := tx.readmit(ctx, id, u, p); err != nil {
			return err
		}
		state, depth = "queued", p.depth
	}
	if err == nil && !due && link != (variants.Link{}) {
		isRestored, err := tx.improveLink(ctx, id, u, link, state, p)
		if err != nil {
			return err
		}
		if isRestored {
			state = "queued"
		}
	}
	if err == nil && trapCandidate && p.staleReferer == nil {
		if err := tx.clearTrapCandidate(ctx, id); err != nil {
			return err
		}
		if state == "cut" {
			state = "queued"
		}
	}
	switch {
	case errors.Is(err, sql.ErrNoRows):
		id, err = tx.enqueue(ctx, u, key, p)
	case err != nil, depthInScope.Valid && depthInScope.V <= p.depth:
		return err
	case p.depth < depth:
		if state == "queued" && depth > tx.options.Depth { // a lowered limit held it back
			tx.options.OnQueue(scope.HostOf(u), 1)
		}
		err = tx.exec(ctx, `UPDATE frontier_urls SET depth = ?, via = ?, url = iif(visit IS NULL, ?, url) WHERE id = ?`,
			p.depth, p.via, nullIfEqual(p.fetchURL(u), key), id)
	}
	if err != nil {
		return err
	}
	return tx.exec(ctx, `REPLACE INTO frontier_reach VALUES (?, ?, ?, ?)`, id, string(p.scope), p.depth, due)
}

// keyOf returns the same for all URLs that are one page. A seed's route makes it a page of its own.
func (tx *Tx) keyOf(ctx context.Context, u *weburl.URL, p path) (string, error) {
	key := tx.options.Canon.Key(u)
	if p.role == Search {
		return u.WithFragment(), nil
	}
	if p.depth > 0 || p.role != "" || !u.HasRoute() {
		return key, nil
	}
	// Older frontiers hold a page's first route under the page's own key.
	var isStored bool
	err := tx.row(ctx, `SELECT EXISTS (SELECT 1 FROM frontier_urls WHERE key = ? AND url = ?)`, key, u.WithFragment()).Scan(&isStored)
	if err != nil || isStored {
		return key, err
	}
	return key + "#" + u.Fragment, nil
}

// clearTrapCandidate is for a URL that a page with new content leads to. If it was cut, it is queued again.
func (tx *Tx) clearTrapCandidate(ctx context.Context, id int64) error {
	if err := tx.requeue(ctx, `id = ? AND state = 'cut'`, id); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE frontier_urls SET suspect = NULL WHERE id = ?`, id)
}

func (tx *Tx) enqueue(ctx context.Context, u *weburl.URL, key string, p path) (id int64, err error) {
	var pattern string
	host := scope.HostOf(u)
	if p.staleReferer != nil {
		pattern = candidatePattern(u, p.staleReferer, p.stalePattern)
	}
	link, priority, err := tx.classifyLink(ctx, u, p)
	if err != nil {
		return 0, err
	}
	result, err := tx.result(ctx, `
		INSERT INTO frontier_urls (key, url, host, depth, via, seed, role, suspect, lane, link_level, nofollow, state)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'queued')`,
		key, nullIfEqual(p.fetchURL(u), key), host, p.depth, p.via, p.seed, nullIfEqual(string(p.role), ""), nullIfEqual(pattern, ""),
		priority, link.Level, link.NoFollow)
	if err != nil {
		return 0, err
	}
	tx.options.OnQueue(host, 1)
	return result.LastInsertId()
}
