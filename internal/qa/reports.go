package qa

import (
	"cmp"
	_ "embed"
	"encoding/csv"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

const (
	maxCards   = 300
	maxListed  = 25
	daySeconds = 24 * 3600
)

//go:embed report.html
var reportSource string

// writeReports reads the stored results once, and holds only the worst in memory.
func (r *run) writeReports() error {
	var worst []*Result
	err := atomicfile.Write(filepath.Join(r.Dir, GapsFile), func(w io.Writer) error {
		rows := csv.NewWriter(w)
		report.WriteRow(rows, "page", "captured", "url", "method", "type", "kind", "status", "reason", "asked_by")
		_, err := r.results.read(func(result *Result) {
			writeGaps(rows, result)
			worst = append(worst, result)
			if len(worst) == 2*maxCards {
				worst = keepWorst(worst)
			}
		})
		if err != nil {
			return err
		}
		rows.Flush()
		return rows.Error()
	})
	if err != nil {
		return err
	}
	return r.writeHTML(keepWorst(worst))
}

func writeGaps(rows *csv.Writer, result *Result) {
	for _, f := range result.Findings[:result.Gaps] {
		report.WriteRow(rows, result.URL, result.Time.UTC().Format(time.RFC3339), f.URL, cmp.Or(f.Method, "GET"), f.Type,
			string(f.Kind), strconv.Itoa(f.Status), f.Reason, f.AskedBy)
	}
}

// keepWorst sorts results, the worst first, and returns as many as the report shows.
func keepWorst(results []*Result) []*Result {
	slices.SortStableFunc(results, func(a, b *Result) int {
		return cmp.Or(b.Gaps-a.Gaps, len(b.Gone)-len(a.Gone), len(b.ViewerFaults)-len(a.ViewerFaults),
			len(b.Hints)-len(a.Hints), len(b.NewScriptErrors)-len(a.NewScriptErrors))
	})
	return results[:min(len(results), maxCards)]
}

func (r *run) writeHTML(worst []*Result) error {
	page, err := report.Template(reportSource, template.FuncMap{
		"percent": func(fraction *float64) string { return fmt.Sprintf("%.0f%%", *fraction*100) },
		"seconds": formatSeconds,
		"list":    listOf,
	})
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(r.Dir, ReportFile), func(w io.Writer) error {
		return page.Execute(w, map[string]any{"Name": r.Name, "Patch": r.Patch, "Summary": r.summary, "Worst": worst})
	})
}

type list struct {
	Items   []capture.Finding
	Omitted int
}

func listOf(findings []capture.Finding) list {
	shown := min(len(findings), maxListed)
	return list{findings[:shown], len(findings) - shown}
}

func formatSeconds(seconds int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"years", 365 * daySeconds}, {"days", daySeconds}, {"hours", 3600}, {"minutes", 60}} {
		if seconds >= 2*unit.seconds {
			return fmt.Sprint(seconds/unit.seconds, " ", unit.name)
		}
	}
	return fmt.Sprint(seconds, " s")
}
