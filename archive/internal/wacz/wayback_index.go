package wacz

import (
	"context"
	"database/sql"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/copal-archive/copal/archive/internal/cdx"
	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// waybackIndexFile is taken by `wb-manager add --unpack-wacz`, and passed over by ReplayWeb.page.
const waybackIndexFile = "wayback.cdx.gz"

// addWaybackLine keeps a line for pywb. It is a repeat if the viewer's line has the same key.
func addWaybackLine(ctx context.Context, tx *sql.Tx, entry *index.Entry, format func(*index.Entry) string) error {
	if strings.HasPrefix(entry.URL, "urn:") {
		return nil
	}
	line := format(entry)
	key, _, _ := strings.Cut(line, " ")
	isRepeat := strings.HasPrefix(cdx.ViewerLine(entry), key+" ")
	if entry.Method == http.MethodPost && strings.Contains(entry.RequestQuery, "+") { // a space to pywb in a form, and not in JSON
		spaced := *entry
		spaced.RequestQuery = strings.ReplaceAll(entry.RequestQuery, "+", "%20")
		if _, err := tx.ExecContext(ctx, "INSERT INTO wayback_lines VALUES (?, FALSE)", format(&spaced)); err != nil {
			return index.WrapError(err)
		}
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO wayback_lines VALUES (?, ?)", line, isRepeat)
	return index.WrapError(err)
}

// writeWaybackIndex leaves out the repeats if pywb takes the viewer's index too, as it does a compressed one.
func (e *exporter) writeWaybackIndex(ctx context.Context, withRepeats bool) error {
	member, err := e.wacz.create(path.Join(IndexDir, waybackIndexFile))
	if err != nil {
		return err
	}
	compressed := gzip.NewWriter(member)
	if err := e.writeWaybackLines(ctx, compressed, withRepeats); err != nil {
		return err
	}
	return compressed.Close()
}

func (e *exporter) writeWaybackLines(ctx context.Context, w io.Writer, withRepeats bool) error {
	query := "SELECT line FROM wayback_lines WHERE NOT is_repeat ORDER BY line"
	if withRepeats {
		query = "SELECT line FROM wayback_lines ORDER BY line"
	}
	var line string
	return index.EachResult(ctx, e.Index.DB, query, []any{&line}, func() error {
		_, err := io.WriteString(w, line+"\n")
		return err
	})
}

// ExportIndex writes sorted lines for the source's own files, without the records that would hide better ones.
func ExportIndex(ctx context.Context, w io.Writer, source *Source, format func(*index.Entry) string) error {
	e := &exporter{Source: source}
	if _, err := e.Index.DB.ExecContext(ctx, exportSchema); err != nil {
		return index.WrapError(err)
	}
	err := index.InTransaction(ctx, e.Index.DB, func(tx *sql.Tx) error {
		for r, err := range e.Index.Rows(ctx, "WHERE NOT "+index.SQLIsNotModified) { // which pywb would serve empty
			if err == nil {
				err = e.addStandaloneLines(ctx, tx, r, format)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.writeWaybackLines(ctx, w, true)
}

func (e *exporter) addStandaloneLines(ctx context.Context, tx *sql.Tx, r *index.Row, format func(*index.Entry) string) error {
	if r.Type != warc.TypeResource {
		if hides, err := e.wouldHide(ctx, r); hides || err != nil {
			return err
		}
	}
	entries, err := e.withFormAliases(ctx, tx, r, r.Entry)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = addWaybackLine(ctx, tx, &entries[i], format)
	}
	return err
}
