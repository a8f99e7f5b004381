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
	Passage    int  // the most new runs in a row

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
	visitIsList   // it is a further page of one
	visitIsUseful // it has been the way to an article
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
	isSample := lease.Role == "" || lease.Role == Alternate && lease.link.Level >= variants.Weak // an article keeps its resources
	if !evidence.IsKnown || !isLasting || !isSample || lease.Version > 0 || lease.Depth == 0 {
		return visit, nil
	}
	sample := variants.Sample{
		URL: lease.URL, Link: lease.link, Own: evidence.Own, Words: evidence.Words, Passage: evidence.Passage,
		IsError: status >= http.StatusBadRequest, NoIndex: evidence.NoIndex, IsFeed: evidence.IsFeed, IsData: evidence.IsData,
	}
	if sample.HasOtherCanonical, sample.CanonicalIsHome, err = tx.readCanonical(ctx, lease, result); err != nil {
		return 0, err
	}
	list, err := tx.readListPage(ctx, lease, result)
	if err != nil {
		return 0, err
	}
	if list != nil {
		visit |= visitIsList
		sample.IsListPage, sample.Position = len(list.newEntries) > 0, list.Parameter
		if err := tx.countListAsContent(ctx, list, result); err != nil {
			return 0, err
		}
	}
	verdict, err := tx.addSample(ctx, lease, sample)
	if verdict.IsWeak {
		visit |= visitIsWeak
	}
	if verdict.IsVariant {
		visit |= visitIsVariant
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

// readCanonical reports whether a page names another as its canonical one, and whether that is the home page or a seed.
// Many sites name it on every page.
func (tx *Tx) readCanonical(ctx context.Context, lease Lease, result *Result) (isOther, isHome bool, err error) {
	text := result.Evidence.Canonical
	if text == "" || text == lease.URL.String() {
		return false, false, nil
	}
	canonical, err := weburl.Parse(text)
	if err != nil {
		return false, false, nil
	}
	final, err := weburl.Parse(result.Page.FinalURL)
	if err != nil {
		final = lease.URL
	}
	key := tx.options.Canon.Key(canonical)
	if key[len(canonical.Origin()):] == tx.options.Canon.Key(final)[len(final.Origin()):] { // whatever the host is called
		return false, false, nil
	}
	if canonical.Target == "/" {
		return true, true, nil
	}
	err = tx.row(ctx, `
		SELECT u.depth = 0 OR v.depth IS 0 FROM frontier_urls u LEFT JOIN frontier_urls v ON v.id = u.visit
		WHERE u.key = ?`, key).Scan(&isHome)
	if errors.Is(err, sql.ErrNoRows) {
		return true, false, nil
	}
	return true, isHome, err
}
