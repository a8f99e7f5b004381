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

// newListEntries returns the entries of a page that goes on with the list on its referrer, if no page of that list has had them.
// Such a page may have no new text, since its entries' titles are known, and still be the only way to older ones.
func (tx *Tx) newListEntries(ctx context.Context, lease Lease, result *Result) (entries []*weburl.URL, err error) {
	if lease.link == (variants.Link{}) && !result.NoNewContent || lease.refererVisit&(visitIsVariant|visitIsUseful) == visitIsVariant {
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
	err = tx.withTemplates(ctx, lease.Host, func(host *variants.Host) {
		// A page that only adds to its referrer's links, as an old revision does, is no further page.
		if len(entriesOnlyIn(earlier, result.Links, previous, host)) > 0 {
			entries = entriesOnlyIn(result.Links, earlier, lease.URL, host)
		}
	})
	return slices.DeleteFunc(entries, func(entry *weburl.URL) bool { return !tx.listed.add(position.List+" "+entry.String(), path{}) }), err
}

// maxCursors is how many links a page of a list has to its neighbours. More values of a parameter are choices, as of an order.
const maxCursors = 2

// mayContinueList reports whether a URL may be the next page of a list, whatever the other URLs of its templates have shown.
func (tx *Tx) mayContinueList(ctx context.Context, lease Lease) (bool, error) {
	isUseful := lease.refererVisit&visitIsUseful != 0
	if !isUseful && lease.refererVisit&visitIsVariant != 0 {
		return false, nil
	}
	previous, err := weburl.Parse(lease.Referer)
	if err != nil {
		return false, nil
	}
	position, ok := variants.PositionOf(lease.URL, previous)
	if !ok || position.IsNumber {
		return ok && isUseful, nil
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

func entriesOnlyIn(links, others []string, page *weburl.URL, host *variants.Host) (entries []*weburl.URL) {
	isOther := make(map[string]bool, len(others))
	for _, link := range others {
		isOther[link] = true
	}
	for _, link := range links {
		if isOther[link] || len(entries) == maxListEntries {
			continue
		}
		if u, err := weburl.Parse(link); err == nil && host.IsEntry(u, page) {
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

// hasContentURL reports whether a page with new content, or a sitemap, has led to any of the URLs.
func (tx *Tx) hasContentURL(ctx context.Context, urls []*weburl.URL) (has bool, err error) {
	for _, u := range urls {
		err := tx.row(ctx, `SELECT suspect IS NULL FROM frontier_urls WHERE key = ?`, tx.options.Canon.Key(u)).Scan(&has)
		if has || err != nil && !errors.Is(err, sql.ErrNoRows) {
			return has, err
		}
	}
	return false, nil
}
