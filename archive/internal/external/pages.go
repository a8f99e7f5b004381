package external

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// TypeListed is the type of a row that stands for a page with no page record. Lookup never finds it.
const TypeListed = "listed"

const maxPageLine = 64 << 20

func derivedPageID(url string, t time.Time) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(warc.Timestamp(t)+"/"+url)).String()
}

// addPageList reads a WACZ's page list, and returns how many pages it names.
func (l *loader) addPageList(waczPath string, m *zip.File) (count int, err error) {
	name := waczPath + "/" + m.Name
	list, err := m.Open()
	if err != nil {
		l.warnDamaged(name, err)
		return 0, nil
	}
	defer func() { _ = list.Close() }()
	lines := bufio.NewScanner(list)
	lines.Buffer(nil, maxPageLine)
	for number := 1; lines.Scan(); number++ {
		var p wacz.ListedPage
		err := json.Unmarshal(lines.Bytes(), &p) // a field of another type is left empty
		if _, broken := errors.AsType[*json.SyntaxError](err); broken && len(lines.Bytes()) > 0 {
			l.warnDamaged(name, fmt.Errorf("line %d: %w", number, err))
		}
		if p.URL == "" {
			continue
		}
		count++
		if err := l.list(p, listedTime(p.Time)); err != nil {
			return 0, err
		}
	}
	if err := lines.Err(); err != nil {
		l.warnDamaged(name, err)
	}
	return count, nil
}

// listedTime returns the zero time if text is none.
func listedTime(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "20060102150405"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}

func (l *loader) list(p wacz.ListedPage, t time.Time) error {
	id := cmp.Or(warc.OneLine(p.ID), derivedPageID(p.URL, t))
	millis := sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}
	return l.exec("INSERT OR IGNORE INTO listed VALUES (?,?,?,?,?,?,?)", id, p.URL, millis, p.Title, p.Status, p.MIME, p.Seed)
}

// findPages lists the pages of the files that name none, and then makes a row for each listed page that has no record.
func (l *loader) findPages(ctx context.Context) error {
	// SQLite takes the other columns from the row that has the least time.
	clause := `WHERE rowid IN (SELECT id FROM (SELECT rowid AS id, min(time) FROM archive_records AS c
		WHERE file IN unlisted_files AND mime IN ('text/html', 'application/xhtml+xml') AND digest NOT IN (?, ?)
		AND NOT ` + index.SQLIsEmbedded + `
		AND (method = 'GET' AND status = 200 OR type = 'resource') AND url GLOB 'http*' AND page_id NOT IN (SELECT id FROM listed)
		AND NOT EXISTS (SELECT 1 FROM archive_records WHERE ` + index.SQLIsPage + ` AND page_id = c.page_id)
		GROUP BY url, digest)) ORDER BY rowid`
	for r, err := range l.index.Rows(ctx, clause, emptySHA1, emptySHA256) {
		if err != nil {
			return err
		}
		if u, err := weburl.Parse(r.URL); err != nil || u.Path() == "/robots.txt" {
			continue
		}
		if err := l.list(wacz.ListedPage{URL: r.URL, Status: 200, MIME: r.MIME}, r.Time); err != nil {
			return err
		}
	}
	var id, url string
	var millis sql.NullInt64
	const unrecorded = `SELECT id, url, time FROM listed
		WHERE NOT EXISTS (SELECT 1 FROM archive_records WHERE ` + index.SQLIsPage + ` AND page_id = listed.id) ORDER BY rowid`
	return index.EachResult(ctx, l.tx, unrecorded, []any{&id, &url, &millis}, func() error {
		if !millis.Valid { // the list gives no time
			if capture, err := l.index.First(ctx, "WHERE key = ? ORDER BY time", index.KeyOf(url)); err != nil {
				return err
			} else if capture != nil {
				millis.Int64 = capture.Time.UnixMilli()
			}
		}
		return l.exec("INSERT INTO archive_records VALUES ('', ?, ?, ?, '', '', 0, '', '', '', ?, '', 0, 0, '', '', ?)",
			warc.PagePrefix+url, millis.Int64, TypeListed, id, index.IsPage)
	})
}

// ListedPage returns what a page list says of the page with this ID, or nil.
func (x *Index) ListedPage(id string) (*wacz.ListedPage, error) {
	p := &wacz.ListedPage{ID: id}
	err := x.index.DB.QueryRowContext(context.Background(), "SELECT title, status, mime, seed FROM listed WHERE id = ?", id).
		Scan(&p.Title, &p.Status, &p.MIME, &p.Seed)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, index.WrapError(err)
	}
	return p, nil
}
