package report

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// The names of the figures' files within a collection.
const (
	JSONFile = "report.json"
	CSVFile  = "report.csv"
)

// shownRows is how many of a table's rows the page has.
const shownRows = 100

// A table is the figures by one thing.
type table struct {
	Key, Title, Column string
	HasPages           bool
	rows               func(context.Context, func(*Row)) error

	Count int
	First []*Row
}

// writeTables writes every row to both files, and returns the tables with their first rows.
func (h *harvest) writeTables(ctx context.Context) ([]*table, error) {
	tables := []*table{
		{Key: "traps", Title: "Traps that were cut", Column: "Pattern", rows: h.traps},
		{Key: "doubtful", Title: "Doubtful links and requests", Column: "Pattern", rows: h.doubtful.rows.largestFirst},
		{Key: "failures", Title: "Failures", Column: "Reason", HasPages: true, rows: h.failures.largestFirst},
		{Key: "seeds", Title: "Seeds", Column: "Seed", HasPages: true, rows: h.seeds},
		{Key: "hosts", Title: "Hosts", Column: "Host", HasPages: true, rows: h.hosts.largestFirst},
		{Key: "statuses", Title: "Statuses", Column: "Status", rows: h.statuses.largestFirst},
		{Key: "formats", Title: "File formats", Column: "Format", rows: h.formats.largestFirst},
	}
	return tables, atomicfile.Write(filepath.Join(h.dir, JSONFile), func(asJSON io.Writer) error {
		return atomicfile.Write(filepath.Join(h.dir, CSVFile), func(asCSV io.Writer) error { return h.write(ctx, tables, asJSON, csv.NewWriter(asCSV)) })
	})
}

// write leaves the errors of asJSON to its Flush.
func (h *harvest) write(ctx context.Context, tables []*table, asJSON io.Writer, asCSV *csv.Writer) error {
	total, _ := json.Marshal(h.Total) // numbers and strings always encode
	fmt.Fprintf(asJSON, `{"version":1,"total":%s,"revisits":%d,"bytes_saved":%d`, total, h.Revisits, h.Saved)
	WriteRow(asCSV, "table", "name", "complete", "partial", "blocked", "failed", "skipped", "queued", "urls", "bytes", "examples")
	writeCSV(asCSV, "total", &h.Total)
	writeCSV(asCSV, "total", &Row{Name: "saved by revisits", URLs: h.Revisits, Bytes: h.Saved})
	for _, t := range tables {
		fmt.Fprintf(asJSON, ",\n%q:[", t.Key)
		separator := "\n"
		err := t.rows(ctx, func(row *Row) {
			text, _ := json.Marshal(row)
			fmt.Fprintf(asJSON, "%s%s", separator, text)
			writeCSV(asCSV, t.Key, row)
			if t.Count, separator = t.Count+1, ",\n"; t.Count <= shownRows {
				t.First = append(t.First, row)
			}
		})
		if fmt.Fprint(asJSON, "]"); err != nil {
			return err
		}
	}
	fmt.Fprintln(asJSON, "}")
	asCSV.Flush()
	return asCSV.Error()
}

func writeCSV(w *csv.Writer, table string, r *Row) {
	counts := strings.Fields(fmt.Sprint(r.Complete, r.Partial, r.Blocked, r.Failed, r.Skipped, r.Queued, r.URLs, r.Bytes))
	WriteRow(w, append(append([]string{table, r.Name}, counts...), strings.Join(r.Examples, " "))...)
}
