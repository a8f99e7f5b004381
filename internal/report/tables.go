package report

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// The names of the statistics' files within a collection.
const (
	JSONFile = "report.json"
	CSVFile  = "report.csv"
)

// The page shows these two tables as its summary.
const (
	failuresKey = "failures"
	leftOutKey  = "left_out"
)

// shownRows is how many of a table's rows the page has.
const shownRows = 100

// A table is the statistics grouped by one property, such as the host.
type table struct {
	Key, Title, Column string
	HasPages           bool
	rows               func(context.Context, func(*Row)) error

	Count int
	First []*Row
}

// writeTables writes every row to both files, and returns the tables with their first rows.
func (s *statistics) writeTables(ctx context.Context) ([]*table, error) {
	tables := []*table{
		{Key: "traps", Title: "Traps that were cut", Column: "Pattern", rows: s.cut(frontier.Traps)},
		{Key: "variants", Title: "Variants that were cut", Column: "Template", rows: s.cut(frontier.Variants)},
		{Key: "doubtful", Title: "Doubtful links and requests", Column: "Pattern", rows: s.doubtful.rows.largestFirst},
		{Key: failuresKey, rows: s.failures.largestFirst},
		{Key: leftOutKey, rows: s.leftOut},
		{Key: "seeds", Title: "Seeds", Column: "Seed", HasPages: true, rows: s.seeds},
		{Key: "hosts", Title: "Hosts", Column: "Host", HasPages: true, rows: s.hosts.largestFirst},
		{Key: "statuses", Title: "Statuses", Column: "Status", rows: s.statuses.largestFirst},
		{Key: "formats", Title: "File formats", Column: "Format", rows: s.formats.largestFirst},
	}
	err := atomicfile.Write(filepath.Join(s.dir, JSONFile), func(asJSON io.Writer) error {
		return atomicfile.Write(filepath.Join(s.dir, CSVFile), func(asCSV io.Writer) error {
			return s.write(ctx, tables, asJSON, csv.NewWriter(asCSV))
		})
	})
	return tables, err
}

func tableWithKey(tables []*table, key string) *table {
	for _, t := range tables {
		if t.Key == key {
			return t
		}
	}
	return new(table)
}

// write leaves the errors of asJSON to its Flush.
func (s *statistics) write(ctx context.Context, tables []*table, asJSON io.Writer, asCSV *csv.Writer) error {
	total, _ := json.Marshal(s.Total) // numbers and strings always encode
	fmt.Fprintf(asJSON, `{"version":1,"total":%s,"revisits":%d,"bytes_saved":%d`, total, s.Revisits, s.Saved)
	WriteRow(asCSV, "table", "name", "complete", "partial", "blocked", "failed", "skipped", "queued", "urls", "bytes", "examples")
	writeCSV(asCSV, "total", &s.Total)
	writeCSV(asCSV, "total", &Row{Name: "saved by revisits", URLs: s.Revisits, Bytes: s.Saved})
	for _, t := range tables {
		fmt.Fprintf(asJSON, ",\n%q:[", t.Key)
		separator := "\n"
		err := t.rows(ctx, func(row *Row) {
			text, _ := json.Marshal(row)
			fmt.Fprintf(asJSON, "%s%s", separator, text)
			writeCSV(asCSV, t.Key, row)
			separator = ",\n"
			t.Count++
			if t.Count <= shownRows {
				t.First = append(t.First, row)
			}
		})
		if err != nil {
			return err
		}
		fmt.Fprint(asJSON, "]")
	}
	fmt.Fprintln(asJSON, "}")
	asCSV.Flush()
	return asCSV.Error()
}

func writeCSV(w *csv.Writer, table string, r *Row) {
	counts := strings.Fields(fmt.Sprint(r.Complete, r.Partial, r.Blocked, r.Failed, r.Skipped, r.Queued, r.URLs, r.Bytes))
	WriteRow(w, append(append([]string{table, r.Name}, counts...), strings.Join(r.Examples, " "))...)
}
