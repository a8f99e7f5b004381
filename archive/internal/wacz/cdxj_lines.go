package wacz

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"strings"

	"github.com/copal-archive/copal/archive/internal/cdx"
	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

const (
	unchunkedInWACZ = "(" + index.SQLIsChunked + " = 0 OR " + index.SQLIsViewerIncompatible + ")"
	isComplete      = "truncated = '' AND status != 206"
	textAsset       = "url GLOB 'urn:text:*'"

	exportSchema = `
		CREATE TABLE lines (line TEXT NOT NULL);
		CREATE TABLE wayback_lines (line TEXT NOT NULL, is_repeat INTEGER NOT NULL);
		CREATE TABLE normalized (digest, coding, id, url, time, PRIMARY KEY (digest, coding)) WITHOUT ROWID;
		CREATE INDEX unchunked ON archive_records (digest) WHERE ` + unchunkedInWACZ + `;
		CREATE INDEX complete ON archive_records (url, status, method, request_query) WHERE ` + isComplete + `;
		CREATE INDEX texts ON archive_records (page_id) WHERE ` + textAsset
)

// chooseLines fills the table of index lines, and writes the normalized records that some point to.
func (e *exporter) chooseLines(ctx context.Context) (count int, err error) {
	const hasUnchunked = "SELECT EXISTS (SELECT 1 FROM archive_records WHERE digest = ? AND " + unchunkedInWACZ + ")"
	e.hasUnchunked, err = e.Index.DB.PrepareContext(ctx, hasUnchunked)
	if err != nil {
		return 0, index.WrapError(err)
	}
	err = index.InTransaction(ctx, e.Index.DB, func(tx *sql.Tx) error {
		normalized := &normalizer{source: e.Source, wacz: e.wacz, tx: tx}
		for r, err := range e.Index.Rows(ctx, "ORDER BY rowid") {
			if err != nil {
				return err
			}
			entry, err := e.entryToIndex(ctx, r, normalized)
			if errors.Is(err, warc.ErrNoOriginal) || warc.IsDamage(err) {
				e.OnDamage(r.File, err)
			} else if err != nil {
				return err
			} else if entry != nil {
				added, err := e.addLines(ctx, tx, r, *entry)
				if err != nil {
					return err
				}
				count += added
			}
		}
		return nil
	})
	return count, err
}

func (e *exporter) addLines(ctx context.Context, tx *sql.Tx, r *index.Row, entry index.Entry) (count int, err error) {
	entries, err := e.withFormAliases(ctx, tx, r, entry)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		if _, err := tx.ExecContext(ctx, "INSERT INTO lines VALUES (?)", cdx.ViewerLine(&entry)); err != nil {
			return 0, index.WrapError(err)
		}
		if err := addWaybackLine(ctx, tx, &entry, cdx.WaybackLine); err != nil {
			return 0, err
		}
	}
	return len(entries), nil
}

// entryToIndex returns what the WACZ's index should point to for r, if anything.
func (e *exporter) entryToIndex(ctx context.Context, r *index.Row, normalized *normalizer) (*index.Entry, error) {
	if r.Type == warc.TypeResource && e.NormalizeAll {
		return normalized.writeResource(ctx, r.Entry)
	} else if r.Type == warc.TypeResource {
		return &r.Entry, nil
	}
	if hides, err := e.wouldHide(ctx, r); hides || err != nil {
		return nil, err
	}
	if e.NormalizeAll {
		return normalized.write(ctx, r.Entry)
	}
	if r.Type == warc.TypeRevisit && !r.Has(index.IsNotModified) {
		original, err := e.Index.OriginalOf(r)
		if err != nil {
			return nil, err
		}
		isOriginalLeftOut, err := e.wouldHide(ctx, original)
		if err != nil {
			return nil, err
		}
		// The viewer finds an original through the index.
		r.SetIf(index.IsViewerIncompatible, isOriginalLeftOut)
		r.SetIf(index.IsViewerIncompatible, original.Has(index.IsViewerIncompatible) && r.Coding != "") // its original may get decoded
	}
	// ReplayWeb.page shares raw bodies among records by digest, and reads each by its own
	// headers. So where a payload is to be had without chunks, no record of it may declare any.
	if r.Has(index.IsChunked) && !r.Has(index.IsViewerIncompatible) {
		var unchunked bool
		if err := e.hasUnchunked.QueryRowContext(ctx, r.Digest).Scan(&unchunked); err != nil {
			return nil, index.WrapError(err)
		}
		r.SetIf(index.IsViewerIncompatible, unchunked)
	}
	if r.Has(index.IsViewerIncompatible) {
		return normalized.write(ctx, r.Entry)
	}
	return &r.Entry, nil
}

// wouldHide reports whether replay might serve r in place of a better record: replay tools go by time alone.
func (e *exporter) wouldHide(ctx context.Context, r *index.Row) (bool, error) {
	if r.Method == http.MethodHead || r.Status < http.StatusOK || r.Status == http.StatusNotModified || r.Has(index.IsFragment) {
		return true, nil
	}
	isPart := r.Truncated != "" || r.Status == http.StatusPartialContent
	if !isPart && r.Status < http.StatusMultipleChoices && !strings.Contains(r.MIME, "html") { // which may be a wall
		return false, nil
	}
	goodStatus := http.StatusOK
	if isPart {
		goodStatus = r.Status
	} else if r.Status >= http.StatusBadRequest {
		goodStatus = http.StatusFound
	}
	const another = `WHERE url = ? AND status IN (200, ?) AND method = ? AND request_query = ?
		AND (digest, status, truncated) != (?, ?, ?) AND ` + isComplete
	better, err := e.Index.First(ctx, another, r.URL, goodStatus, r.Method, r.RequestQuery, r.Digest, r.Status, r.Truncated)
	if better == nil || isPart {
		return better != nil, err
	}
	return e.Rejects(r.Entry)
}

// WithoutFragment gives a record's URL as ReplayWeb.page compares it with the index.
func WithoutFragment(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return url
}
