package frontier

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/klauspost/compress/snappy"

	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/crawl/variants"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxLinksPerFollow bounds the links of one Follow: a raised depth limit can make millions due at once.
const maxLinksPerFollow = 5000

// Follow queues the links that are due, within scope and depth. If it reports more, call it again in another Update.
func (tx *Tx) Follow(ctx context.Context) (more bool, err error) {
	for spent := 0; spent < maxLinksPerFollow; {
		onward, links, err := tx.nextDueLinks(ctx)
		if errors.Is(err, sql.ErrNoRows) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		for link := range strings.SplitSeq(links, "\n") {
			spent++
			if err := tx.followLink(ctx, link, onward); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// nextDueLinks returns the links of the shallowest page that is due, and the path that leads on to them.
func (tx *Tx) nextDueLinks(ctx context.Context) (onward path, links string, err error) {
	var (
		id                  int64
		key, final          string
		noNewContent, again bool
		role                Role
		packed              []byte
	)
	err = tx.row(ctx, `
		SELECT r.url, r.scope, r.depth + 1, v.id, coalesce(u.seed, u.id), coalesce(u.role, ''),
			coalesce(u.url, u.key), coalesce(v.final, ''), v.barren, v.links, v.marks, coalesce(u.suspect, ''),
			u.version > 1 OR u.depth = 0 AND u.role IS 'index'
		FROM frontier_reach r
		JOIN frontier_urls u ON u.id = r.url
		JOIN frontier_visits v ON v.id = u.visit
		WHERE r.due AND r.depth < ?
		ORDER BY r.depth LIMIT 1`, tx.options.Depth).
		Scan(&id, &onward.scope, &onward.depth, &onward.via, &onward.seed, &role, &key, &final, &noNewContent, &packed,
			&onward.visit, &onward.stalePattern, &again)
	if err != nil {
		return path{}, "", err
	}
	unpacked, err := snappy.Decode(nil, packed)
	if err != nil {
		return path{}, "", fmt.Errorf("reading the links of %s: %w", key, err)
	}
	err = tx.exec(ctx, `UPDATE frontier_reach SET due = FALSE WHERE url = ? AND scope = ?`, id, string(onward.scope))
	if err != nil {
		return path{}, "", err
	}
	onward.role = role
	page, _ := weburl.Parse(cmp.Or(final, key)) // it was stored from one
	if noNewContent {
		onward.staleReferer = page
	}
	if page != nil && onward.visit&visitIsSitemap == 0 {
		onward.source = variants.NewSource(page, variants.Verdict{
			IsWeak: onward.visit&visitIsWeak != 0, IsVariant: onward.visit&visitIsVariant != 0,
		})
	}
	if again && tx.options.Refresh.Floor > 0 {
		onward.priority = fresh
	}
	if fromSeed := onward.depth == 1; fromSeed && final != "" && role == "" {
		onward.scope = redirected(onward.scope, key, final)
	}
	return onward, string(unpacked), nil
}

func redirected(s scope.Scope, seed, final string) scope.Scope {
	from, seedErr := weburl.Parse(seed)
	to, finalErr := weburl.Parse(final)
	if seedErr != nil || finalErr != nil {
		return s
	}
	return s.Redirected(from, to)
}

func (tx *Tx) followLink(ctx context.Context, link string, p path) error {
	if !tx.recent.add(link, p) {
		return nil
	}
	link, changedAt, _ := strings.Cut(link, "\t")
	link, isIndex := strings.CutPrefix(link, indexMark)
	link, isAlternate := strings.CutPrefix(link, alternateMark)
	link, isWithheld := strings.CutPrefix(link, withheldMark)
	link, p.noFollow = strings.CutPrefix(link, noFollowMark)
	p.noFollow = p.noFollow || p.visit&visitIsNoFollow != 0
	u, err := weburl.Parse(link)
	if err != nil || isWithheld && !sideeffect.IsAllowed(tx.options.Allowed, u) {
		return nil
	}
	follows := false
	if isIndex { // which may lie anywhere: only its links are held to the scope
		if p.role == Index {
			p.depth--
		}
		p.role = Index
		p.staleReferer = nil
		follows = p.scope.IsMultiPage() && !tx.options.Policy.Excludes(u)
	} else {
		p.role = ""
		if isAlternate {
			p.role = Alternate
		}
		var next scope.Scope
		if next, follows = tx.options.Policy.Step(p.scope, u, p.depth); !follows {
			return tx.noteExcluded(ctx, u, p)
		}
		p.scope = next
	}
	if !follows {
		return nil
	}
	if err := tx.addURL(ctx, u, p); err != nil || changedAt == "" {
		return err
	}
	modified, _ := strconv.ParseInt(changedAt, 10, 64) // Finish wrote it
	return tx.noteModified(ctx, tx.options.Canon.Key(u), modified, p.priority)
}
