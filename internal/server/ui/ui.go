// Package ui is the console's screens. They only read: console.js sends their forms to the API.
package ui

import (
	"context"
	"embed"
	"io"
	"io/fs"
	"log/slog"
	"net/http"

	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/replay"
	"github.com/copal-archive/copal/internal/server/routes"
	"github.com/copal-archive/copal/internal/server/search"
)

//go:embed static screens
var files embed.FS

const curator, reader = auth.Curator, auth.Reader

// A UI renders screens from the server's parts.
type UI struct {
	Guard    *auth.Guard
	Tokens   *auth.Tokens
	Withheld *access.Withheld
	Jobs     *jobs.Store
	Service  *jobs.Service
	Reviews  *jobs.Reviews
	Harvests *harvests.History
	Index    *search.Index
	Replay   *replay.Site
	Log      *slog.Logger
}

// Routes returns all of the screens' routes.
func (u *UI) Routes(writeError routes.ErrorWriter) []auth.Route {
	t := routes.NewTable("", writeError, u.Log)
	screen(t, "/crawls/new", curator, "new", u.newCrawlScreen)
	screen(t, "/jobs/{id}", curator, "job", u.jobScreen)
	screen(t, "/jobs/{id}/exclude", curator, "exclude", u.excludeScreen)
	screen(t, "/jobs/{id}/delete", curator, "delete", u.Service.Deletion)
	screen(t, "/jobs/{id}/harvests", curator, "harvests", u.harvestsScreen)
	screen(t, "/jobs/{id}/harvests/{number}", curator, "harvest", u.harvestScreen)
	screen(t, "/jobs/{id}/qa", curator, "qa", u.qaScreen)
	screen(t, "/tokens", curator, "tokens", u.Tokens.List)
	screen(t, "/withheld", curator, "withheld", u.Withheld.List)
	screen(t, "/collections", reader, "collections", u.Index.Collections)
	screen(t, "/pages", reader, "pages", u.pagesScreen)
	screen(t, "/pages/{id}", reader, "page", u.pageScreen)
	screen(t, "/pages/{id}/comparison", reader, "comparison", u.Index.Compare)
	routes.Write(t, "GET /pages/{id}/replay", reader, "text/html", u.redirectToReplay, "")
	routes.Write(t, "GET /{$}", reader, "text/html", u.home, "")
	return append(t.Routes,
		auth.Route{Method: http.MethodGet, Path: "/login", Role: auth.Anonymous, Serve: u.Guard.LogIn},
		auth.Route{Method: http.MethodPost, Path: "/login", Role: auth.Anonymous, Serve: u.Guard.LogIn},
		auth.Route{Method: http.MethodPost, Path: "/logout", Role: reader, Serve: u.Guard.LogOut})
}

// HandleStatic adds the style sheets, the scripts and the icon, which need no token.
func HandleStatic(mux *http.ServeMux) {
	static, _ := fs.Sub(files, "static") // it is embedded
	mux.Handle("GET /static/{file}", http.StripPrefix("/static", http.FileServerFS(static)))
	mux.HandleFunc("GET /static/base.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, report.Style)
	})
}

type loginScreen struct {
	Failure *endpoint.Error
	Next    string // where the user wanted to go
}

// ShowError renders an error, or the login form if a token is needed.
func ShowError(w http.ResponseWriter, r *http.Request, failure *endpoint.Error) error {
	switch {
	case failure.Status != http.StatusUnauthorized:
		return render(w, r, failure.Status, "error", failure)
	case r.URL.Path == "/login":
		return render(w, r, failure.Status, "login", loginScreen{failure, r.FormValue("next")})
	case r.Method == http.MethodGet:
		return render(w, r, failure.Status, "login", loginScreen{Next: r.URL.RequestURI()})
	default:
		return render(w, r, failure.Status, "login", loginScreen{})
	}
}

// screen adds a route that renders the named template with what load returns.
func screen[In, Out any](t *routes.Table, path string, role auth.Role, name string, load func(context.Context, In) (Out, error)) {
	routes.Write(t, "GET "+path, role, "text/html", func(w http.ResponseWriter, r *http.Request, in In) error {
		content, err := load(r.Context(), in)
		if err != nil {
			return err
		}
		return render(w, r, http.StatusOK, name, content)
	}, "")
}

func (u *UI) home(w http.ResponseWriter, r *http.Request, in jobs.ListRequest) error {
	if auth.TokenFrom(r.Context()).Role != curator {
		http.Redirect(w, r, "/pages", http.StatusSeeOther)
		return nil
	}
	content, err := u.jobsScreen(r.Context(), in)
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "jobs", content)
}

func (u *UI) redirectToReplay(w http.ResponseWriter, r *http.Request, in endpoint.Ref) error {
	link, err := u.Replay.Link(r.Context(), in)
	if err != nil {
		return err
	}
	http.Redirect(w, r, link.URL, http.StatusSeeOther)
	return nil
}
