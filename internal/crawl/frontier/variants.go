package frontier

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/crawl/variants"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// Evidence is what a page shows of whether it restates another.
type Evidence struct {
	IsKnown    bool // the counts are those of its first capture, and not of a second attempt, which finds nothing new
	Own, Words int  // its runs of words that are new, and all

	Canonical                 string
	NoIndex, NoFollow         bool
	NoFollowLinks             []string
	IsSitemap, IsFeed, IsData bool
}

// What is stored of a page for its links, as bits.
const (
	visitIsWeak = 1 << iota
	visitIsVariant
	visitIsNoFollow
	visitIsSitemap
	visitIsUseful // it is a page of a list, or has been the way to an article
)

var priorityOf = map[variants.Order]int{variants.Later: later, variants.Last: last}

// classifyLink returns what p's link says of u, and the priority that u would get from it.
func (tx *Tx) classifyLink(ctx context.Context, u *weburl.URL, p path) (link variants.Link, priority int, err error) {
	if p.source == nil || p.role == Index {
		return variants.Link{}, p.priority, nil
	}
	order := variants.First
	err = tx.withTemplates(ctx, scope.HostOf(u), func(host *variants.Host) {
		link = variants.Link{Level: host.Classify(u, p.source), NoFollow: p.noFollow}
		order = host.OrderOf(u, link)
	})
	if link.Level == variants.Derived { // the same link on another page says something else
		tx.recent.forgetLast()
	}
	if order == variants.First {
		return link, p.priority, err
	}
	return link, priorityOf[order], err
}

// improveLink takes note of another link to a URL that is still to be captured. It reports whether a cut variant is queued again for it.
func (tx *Tx) improveLink(ctx context.Context, id int64, u *weburl.URL, stored variants.Link, state string, p path) (bool, error) {
	link, priority, err := tx.classifyLink(ctx, u, p)
	link = link.Merge(stored)
	if err != nil || link == stored {
		return false, err
	}
	err = tx.exec(ctx, `UPDATE frontier_urls SET link_level = ?, nofollow = ?, lane = min(lane, ?) WHERE id = ?`,
		link.Level, link.NoFollow, priority, id)
	if err != nil || state != "variant" {
		return false, err
	}
	return true, tx.requeueVariants(ctx, `id = ?`, id)
}

// requeueVariants queues the cut variants that meet an SQL condition.
func (tx *Tx) requeueVariants(ctx context.Context, condition string, args ...any) error {
	condition = `state = 'variant' AND ` + condition
	if err := tx.announce(ctx, condition, args...); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE frontier_urls SET state = 'queued', suspect = NULL WHERE `+condition, args...)
}

// judgeVisit counts a page as a sample of its templates, and returns what is stored of it for its links.
// It takes back the result's NoNewContent for a page of a list.
func (tx *Tx) judgeVisit(ctx context.Context, lease Lease, result *Result) (visit int, err error) {
	evidence := &result.Evidence
	if evidence.NoFollow {
		visit |= visitIsNoFollow
	}
	if evidence.IsSitemap {
		visit |= visitIsSitemap
	}
	status := result.Page.Status
	isLasting := status > 0 && status < http.StatusInternalServerError && status != http.StatusTooManyRequests
	if !evidence.IsKnown || !isLasting || lease.Role != "" && lease.link == (variants.Link{}) || lease.Version > 0 || lease.Depth == 0 {
		return visit, nil
	}
	sample := variants.Sample{
		URL: lease.URL, Link: lease.link, Own: evidence.Own, Words: evidence.Words,
		IsError: status >= http.StatusBadRequest, NoIndex: evidence.NoIndex, IsFeed: evidence.IsFeed, IsData: evidence.IsData,
	}
	if sample.IsCopy, err = tx.isCopy(ctx, lease, result); err != nil {
		return 0, err
	}
	entries, err := tx.newListEntries(ctx, lease, result)
	if err != nil {
		return 0, err
	}
	sample.IsListPage = len(entries) > 0
	if result.NoNewContent {
		listsContent, err := tx.hasContentURL(ctx, entries)
		if err != nil {
			return 0, err
		}
		result.NoNewContent = !listsContent
	}
	verdict, err := tx.addSample(ctx, lease, sample)
	if verdict.IsWeak {
		visit |= visitIsWeak
	}
	if verdict.IsVariant {
		visit |= visitIsVariant
	}
	if sample.IsListPage {
		visit |= visitIsUseful
	}
	if err == nil && verdict.IsArticle && lease.refererVisit&(visitIsWeak|visitIsUseful) == visitIsWeak {
		err = tx.markRefererUseful(ctx, lease)
	}
	return visit, err
}

func (tx *Tx) addSample(ctx context.Context, lease Lease, sample variants.Sample) (verdict variants.Verdict, err error) {
	err = tx.withTemplates(ctx, lease.Host, func(host *variants.Host) {
		verdict = host.Add(sample, tx.options.ObeyHints)
		if !verdict.IsArticle || sample.Own < MinNovelty || lease.refererVisit&visitIsVariant == 0 {
			return
		}
		if from, err := weburl.Parse(lease.Referer); err == nil && scope.HostOf(from) == lease.Host {
			verdict.Restored = append(verdict.Restored, host.AddReferrer(from)...)
		}
	})
	if err != nil {
		return verdict, err
	}
	for _, name := range verdict.Restored {
		if err := tx.requeueVariants(ctx, `suspect = ?`, lease.Host+name); err != nil {
			return verdict, err
		}
	}
	return verdict, nil
}

// isCopy reports whether a page names another as its canonical one. Many sites name their home page on every page.
func (tx *Tx) isCopy(ctx context.Context, lease Lease, result *Result) (bool, error) {
	if lease.link == (variants.Link{}) && !tx.options.ObeyHints {
		return false, nil
	}
	canonical, err := weburl.Parse(result.Evidence.Canonical)
	if err != nil || scope.HostOf(canonical) != lease.Host {
		return false, nil
	}
	final, err := weburl.Parse(result.Page.FinalURL)
	if err != nil {
		final = lease.URL
	}
	key := tx.options.Canon.Key(canonical)
	if key[len(canonical.Origin()):] == tx.options.Canon.Key(final)[len(final.Origin()):] {
		return false, nil
	}
	if tx.options.ObeyHints || canonical.Target == "/" {
		return tx.options.ObeyHints, nil
	}
	var isSeed bool
	err = tx.row(ctx, `
		SELECT u.depth = 0 OR v.depth IS 0 FROM frontier_urls u LEFT JOIN frontier_urls v ON v.id = u.visit WHERE u.key = ?`, key).Scan(&isSeed)
	if errors.Is(err, sql.ErrNoRows) {
		return true, nil
	}
	return !isSeed, err
}
