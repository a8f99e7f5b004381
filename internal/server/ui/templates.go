package ui

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/jobs"
)

// A frame is what every screen's template is given.
type frame struct {
	Screen  string
	Token   *auth.Token // nil before logging in
	Content any
	address *url.URL
}

func (f frame) IsCurator() bool { return f.Token != nil && f.Token.Role == auth.Curator }

// Given returns a parameter of the screen's address, with which a link may fill in a form.
func (f frame) Given(name string) string { return f.address.Query().Get(name) }

// After returns the address of the next part of this screen's list.
func (f frame) After(next string) string {
	query := f.address.Query()
	query.Set("after", next)
	return "?" + query.Encode()
}

var templates = sync.OnceValue(func() map[string]*template.Template {
	funcs := template.FuncMap{
		"chart":    chart,
		"problems": problemsOf,
		"nextStep": nextStep,
		"address":  splitAddress,
		"changes":  func() []harvests.Change { return harvests.Changes },
		"weekdays": func() []string { return jobs.Weekdays },
		"join":     strings.Join,
		"has":      slices.Contains[[]string],
		"percent":  func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
	}
	names, _ := fs.Glob(files, "screens/*.html") // they are embedded
	all := map[string]*template.Template{}
	for _, name := range names {
		page := template.Must(report.Template(`{{template "frame" .}}`, funcs))
		all[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(page.ParseFS(files, "screens/parts/*.html", name))
	}
	return all
})

func render(w http.ResponseWriter, r *http.Request, status int, name string, content any) error {
	var page bytes.Buffer
	data := frame{Screen: name, Token: auth.TokenFrom(r.Context()), Content: content, address: r.URL}
	if err := templates()[name].Execute(&page, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // fails only if the browser has left
	return nil
}

// An address is a URL as a card shows it: the host whole, in pieces that a line may end after, and then the rest.
type address struct {
	Host []string
	Rest string
}

func splitAddress(url string) address {
	_, afterScheme, _ := strings.Cut(url, "://")
	host, rest, _ := strings.Cut(afterScheme, "/")
	return address{strings.SplitAfter(host, "."), "/" + rest}
}

// problemsOf returns the first of a page's gaps, or of its other problems.
func problemsOf(p *archive.Page, gaps bool) []archive.Problem {
	const shown = 100
	isOther := func(p archive.Problem) bool { return p.Gap != gaps || p.Guess || !p.Mended.IsZero() }
	found := slices.DeleteFunc(slices.Clone(p.Problems), isOther)
	return found[:min(len(found), shown)]
}
