package frontier

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/snappy"

	"github.com/copal-archive/copal/internal/crawl/variants"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxListEntries bounds the links of one page that are looked at as entries of a list.
const maxListEntries = 200

// A listPage is a page that goes on with the list on its referrer.
// It may have no new text, since its entries' titles are known, and still be the only way to older ones.
type listPage struct {
	variants.Position
	newEntries []*weburl.URL // that no other page of the list has had
}

// readListPage returns nil for any other page.
func (tx *Tx) readListPage(ctx context.Context, lease Lease, result *Result) (*listPage, error) {
	if lease.link == (variants.Link{}) && !result.NoNewContent || isOnMereVariant(lease) {
		return nil, nil
	}
	previous, err := weburl.Parse(lease.Referer)
	if err != nil {
		return nil, nil
	}
	position, ok := variants.PositionOf(lease.URL, previous)
	if !ok {
		return nil, nil
	}
	if !position.IsNumber {
		if mayContinue, err := tx.mayContinueList(ctx, lease); err != nil || !mayContinue {
			return nil, err
		}
	}
	earlier, err := tx.refererLinks(ctx, lease)
	if err != nil {
		return nil, err
	}
	var dropped, added []*weburl.URL
	err = tx.withTemplates(ctx, lease.Host, func(host *variants.Host) {
		dropped = entriesOnlyIn(earlier, result.Links, func(u *weburl.URL) bool { return host.IsEntry(u, previous, position) })
		added = entriesOnlyIn(result.Links, earlier, func(u *weburl.URL) bool { return host.IsEntry(u, lease.URL, position) })
	})
	if len(dropped) == 0 { // it only adds to its referrer's links, as an old revision does
		added = nil
	}
	added = slices.DeleteFunc(added, func(entry *weburl.URL) bool { return !tx.listed.add(position.List+" "+entry.String(), path{}) })
	if len(added) == 0 && !position.IsStart {
		return nil, err
	}
	return &listPage{position, added}, err
}

func isOnMereVariant(lease Lease) bool {
	return lease.refererVisit&(visitIsVariant|visitIsList|visitIsUseful) == visitIsVariant
}

// maxCursors is how many links a page of a list has to its neighbours. More values of a parameter are choices, as of an order.
const maxCursors = 2

// mayContinueList reports whether a URL may be the next page of a list, whatever the other URLs of its templates have shown.
func (tx *Tx) mayContinueList(ctx context.Context, lease Lease) (bool, error) {
	if isOnMereVariant(lease) {
		return false, nil
	}
	previous, err := weburl.Parse(lease.Referer)
	if err != nil {
		return false, nil
	}
	position, ok := variants.PositionOf(lease.URL, previous)
	if !ok || position.IsNumber {
		return ok && (lease.refererVisit&visitIsUseful != 0 || lease.refererVisit&visitIsList != 0 && position.IsStep), nil
	}
	var isChoice bool
	err = tx.withTemplates(ctx, lease.Host, func(host *variants.Host) { isChoice = host.IsChoice(lease.URL, position) })
	if err != nil || isChoice {
		return false, err
	}
	links, err := tx.refererLinks(ctx, lease)
	cursors := 0
	for _, link := range links {
		if strings.Contains(link, "?"+position.Parameter+"=") || strings.Contains(link, "&"+position.Parameter+"=") {
			cursors++
		}
	}
	return cursors <= maxCursors, err
}

// markRefererUseful is for a page that has turned out to be the way to an article. Its cut links get another turn.
func (tx *Tx) markRefererUseful(ctx context.Context, lease Lease) error {
	err := tx.exec(ctx, `UPDATE frontier_visits SET marks = marks | ? WHERE id = ?`, visitIsUseful, lease.via)
	if err != nil {
		return err
	}
	return tx.requeueVariants(ctx, `via = ?`, lease.via)
}

func entriesOnlyIn(links, others []string, isEntry func(*weburl.URL) bool) (entries []*weburl.URL) {
	isOther := make(map[string]bool, len(others))
	for _, link := range others {
		isOther[link] = true
	}
	for _, link := range links {
		if isOther[link] || len(entries) == maxListEntries {
			continue
		}
		if u, err := weburl.Parse(link); err == nil && isEntry(u) {
			entries = append(entries, u)
		}
	}
	return entries
}

func (tx *Tx) refererLinks(ctx context.Context, lease Lease) (links []string, err error) {
	var packed []byte
	err = tx.row(ctx, `SELECT links FROM frontier_visits WHERE id = ?`, lease.via).Scan(&packed)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	unpacked, err := snappy.Decode(nil, packed)
	if err != nil {
		return nil, fmt.Errorf("reading the links of %s: %w", lease.Referer, err)
	}
	for line := range strings.SplitSeq(string(unpacked), "\n") {
		links = append(links, strings.TrimPrefix(line, noFollowMark))
	}
	return links, nil
}

// countListAsContent keeps a list from passing for a trap, if a page with new content or a sitemap has led to one of its entries.
func (tx *Tx) countListAsContent(ctx context.Context, list *listPage, result *Result) error {
	for _, entry := range list.newEntries {
		if !result.NoNewContent {
			break
		}
		key := tx.options.Canon.Key(entry)
		err := tx.row(ctx, `SELECT suspect IS NOT NULL FROM frontier_urls WHERE key = ?`, key).Scan(&result.NoNewContent)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	return nil
}
