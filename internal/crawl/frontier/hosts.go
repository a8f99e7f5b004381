package frontier

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Usage is what a host, or the whole crawl, has taken so far.
type Usage struct {
	Pages   int
	Bytes   int64
	Seconds float64
}

// Usage returns a host's or, for "", the sum of all.
func (tx *Tx) Usage(ctx context.Context, host string) (u Usage, err error) {
	var row *sql.Row
	if host == "" {
		row = tx.row(ctx, `SELECT coalesce(sum(pages), 0), coalesce(sum(bytes), 0), total(seconds) FROM frontier_hosts`)
	} else {
		row = tx.row(ctx, `SELECT pages, bytes, seconds FROM frontier_hosts WHERE host = ?`, host)
	}
	err = row.Scan(&u.Pages, &u.Bytes, &u.Seconds)
	if errors.Is(err, sql.ErrNoRows) {
		return u, nil
	}
	return u, err
}

func (tx *Tx) addUsage(ctx context.Context, lease Lease, isNewPage bool, result Result) error {
	var knownGood any
	page := result.Page
	if page.Outcome.HasPage() && page.Status == http.StatusOK && page.FinalURL == "" && page.Form == nil && !page.Anonymous {
		knownGood = lease.URL.String()
	}
	return tx.exec(ctx, `
		INSERT INTO frontier_hosts VALUES (?1, ?2, ?3, ?4, ?5)
		ON CONFLICT DO UPDATE SET pages = pages + ?2, bytes = bytes + ?3, seconds = seconds + ?4, known_good = coalesce(?5, known_good)`,
		lease.Host, isNewPage, result.Bytes, page.Seconds, knownGood)
}

// KnownGood returns a URL on a lease's host that has worked, or "" if there is none.
func (tx *Tx) KnownGood(ctx context.Context, lease Lease) (url string, err error) {
	err = tx.row(ctx, `SELECT coalesce((SELECT known_good FROM frontier_hosts WHERE host = ?), '')`, lease.Host).Scan(&url)
	if err != nil || url != "" {
		return url, err
	}
	if referer, err := weburl.Parse(lease.Referer); err == nil && scope.HostOf(referer) == lease.Host {
		return referer.String(), nil
	}
	return "", nil
}
