package server

import (
	"fmt"
	"html/template"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/desk"
)

// A frame is what every screen's template is given.
type frame struct {
	Screen  string
	Bearer  *desk.Token // nil before logging in
	Content any
	url     *url.URL
}

func (f frame) IsCurator() bool { return f.Bearer != nil && f.Bearer.Role == desk.Curator }

// After returns the address of the next part of this screen's list.
func (f frame) After(next string) string {
	query := f.url.Query()
	query.Set("after", next)
	return "?" + query.Encode()
}

var templates = sync.OnceValue(func() map[string]*template.Template {
	funcs := template.FuncMap{"chart": chart, "problems": problemsOf, "percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }}
	names, _ := fs.Glob(files, "screens/*.html") // they are embedded
	all := map[string]*template.Template{}
	for _, name := range names {
		page := template.Must(report.Template(`{{template "frame" .}}`, funcs))
		all[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(page.ParseFS(files, "screens/parts.html", name))
	}
	return all
})

// problemsOf returns the first of a page's gaps, or of its other problems.
func problemsOf(p *archive.Page, gaps bool) []archive.Problem {
	const shown = 100
	found := slices.DeleteFunc(slices.Clone(p.Problems), func(p archive.Problem) bool { return p.Gap != gaps || p.Guess })
	return found[:min(len(found), shown)]
}

// A rateChart is pages a minute over time, as points within 100 by 30.
type rateChart struct {
	Points    string
	Now, Peak int
}

func chart(history []desk.Sample) *rateChart {
	const window = 5 // samples, so that a polite crawl is not all spikes
	if len(history) < 2 {
		return nil
	}
	var rates []float64
	for i, sample := range history[1:] {
		from := history[max(0, i+1-window)]
		rates = append(rates, max(0, float64(sample.Done-from.Done))/max(sample.Time.Sub(from.Time).Minutes(), 1e-3))
	}
	c := &rateChart{Now: int(rates[len(rates)-1]), Peak: int(slices.Max(rates))}
	for i, rate := range append(rates[:1:1], rates...) {
		c.Points += fmt.Sprintf("%.1f,%.1f ", 100*history[i].Time.Sub(history[0].Time).Seconds()/history[len(rates)].Time.Sub(history[0].Time).Seconds(), 29-27*rate/float64(c.Peak+1))
	}
	return c
}
