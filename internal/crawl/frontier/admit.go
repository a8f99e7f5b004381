package frontier

import (
	"context"
	"strings"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/crawl/variants"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// admit decides on a URL whose turn has come. If it is not to be captured now, the error is ErrDropped or ErrTooEarly.
func (tx *Tx) admit(ctx context.Context, lease Lease, isBusy bool) error {
	trap, err := tx.trapPattern(ctx, lease)
	if err != nil {
		return err
	}
	if trap == "" && lease.Depth > 0 && tx.options.Policy.Excludes(lease.URL) {
		return tx.drop(ctx, lease, "excluded", lease.trapCandidate)
	}
	d, err := tx.decideOnVariant(ctx, lease, isBusy)
	if err != nil {
		return err
	}
	priority := max(lease.priority, priorityOf[d.Order])
	switch {
	case d.CutAs != "":
		return tx.drop(ctx, lease, "variant", lease.Host+d.CutAs)
	case trap != "":
		return tx.drop(ctx, lease, "cut", trap)
	case d.CouldWait && lease.priority == waiting:
		tx.options.OnQueue(lease.Host, 1)
		return ErrTooEarly
	case d.CouldWait && priority >= later:
		return tx.putOff(ctx, lease, waiting)
	case priority != lease.priority:
		return tx.putOff(ctx, lease, priority)
	case lease.link == variants.Link{} || lease.Attempt > 1:
		return nil
	}
	return tx.withTemplates(ctx, lease.Host, func(host *variants.Host) { host.Start(lease.URL, lease.link) })
}

func (tx *Tx) drop(ctx context.Context, lease Lease, state, pattern string) error {
	err := tx.exec(ctx, `UPDATE frontier_urls SET state = ?, suspect = ? WHERE id = ?`, state, nullIfEqual(pattern, ""), lease.ID)
	if err != nil {
		return err
	}
	return ErrDropped
}

func (tx *Tx) putOff(ctx context.Context, lease Lease, priority int) error {
	tx.options.OnQueue(lease.Host, 1)
	if err := tx.exec(ctx, `UPDATE frontier_urls SET lane = ? WHERE id = ?`, priority, lease.ID); err != nil {
		return err
	}
	return ErrDropped
}

// mayBeSeries reports whether a URL is left to the rule on traps, which has more patience with a calendar, and a better name for it.
func mayBeSeries(lease Lease, d variants.Decision) bool {
	from, err := weburl.Parse(lease.Referer)
	switch {
	case err != nil, lease.trapCandidate == "":
		return false
	case d.IsOpen && !d.IsMarked:
		return !extends(lease.URL, from)
	case lease.trapCandidate != lease.refererPattern:
		return false
	case lease.URL.Query() == "":
		return extends(lease.URL, from)
	}
	return d.IsOpen && from.Path() == lease.URL.Path() && strings.Count(from.Query(), "&") == strings.Count(lease.URL.Query(), "&")
}

// decideOnVariant asks the URL's templates, and overrules them where the options or the URL's referrer do.
func (tx *Tx) decideOnVariant(ctx context.Context, lease Lease, isBusy bool) (d variants.Decision, err error) {
	o := &tx.options
	mayBeCut := lease.link != variants.Link{} || o.ObeyHints && lease.Depth > 0 && lease.Role == ""
	isNewLink := lease.Version == 0 && lease.Attempt == 1 && (lease.Role == "" || lease.Role == Alternate)
	if !mayBeCut || !isNewLink || scope.Matches(o.NotTraps, lease.URL) {
		return d, nil
	}
	err = tx.withTemplates(ctx, lease.Host, func(host *variants.Host) { d = host.Decide(lease.URL, lease.link, o.ObeyHints, isBusy) })
	if err != nil {
		return d, err
	}
	switch {
	case o.AllVariants:
		return variants.Decision{Order: d.Order}, nil
	case d.CutAs == "", o.ObeyHints:
		return d, nil
	case mayBeSeries(lease, d):
		return variants.Decision{}, nil
	}
	if isNeeded, err := tx.mayBeArticle(ctx, lease, d); err != nil || isNeeded {
		return variants.Decision{}, err
	}
	if isNeeded, err := tx.mayContinueList(ctx, lease); err != nil || isNeeded {
		return variants.Decision{}, err
	}
	return d, nil
}

// mayBeArticle is for articles that restate a list that has their whole text. Only a mark tells a variant from those.
func (tx *Tx) mayBeArticle(ctx context.Context, lease Lease, d variants.Decision) (may bool, err error) {
	from, err := weburl.Parse(lease.Referer)
	if err != nil || d.IsMarked || lease.link.Level == variants.OnVariant {
		return false, nil
	}
	err = tx.withTemplates(ctx, lease.Host, func(host *variants.Host) { may = host.AddsID(lease.URL, from) })
	return may, err
}
