// Package ui is the console's screens. They only read: console.js sends their forms to the API.
package ui

import (
	"context"
	"embed"
	"io"
	"io/fs"
	"net/http"

	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/replay"
	"github.com/copal-archive/copal/internal/server/search"
)

//go:embed static screens
var files embed.FS

// A UI renders screens from the server's parts.
type UI struct {
	Guard    *auth.Guard
	Tokens   *auth.Tokens
	Withheld *access.Withheld
	Jobs     *jobs.Store
	Service  *jobs.Service
	Reviews  *jobs.Reviews
	Index    *search.Index
	Replay   *replay.Site
}

// Routes returns all of the screens' routes.
func (u *UI) Routes() []auth.Route {
	const curator, reader = auth.Curator, auth.Reader
	noContent := func(context.Context, struct{}) (any, error) { return nil, nil }
	get := func(pattern string, role auth.Role, serve handler) auth.Route {
		return auth.Route{Method: http.MethodGet, Path: pattern, Role: role, Serve: serve}
	}
	return []auth.Route{
		get("/login", auth.Anonymous, u.Guard.LogIn),
		{Method: http.MethodPost, Path: "/login", Role: auth.Anonymous, Serve: u.Guard.LogIn},
		{Method: http.MethodPost, Path: "/logout", Role: reader, Serve: u.Guard.LogOut},
		get("/{$}", reader, u.home),
		get("/crawls/new", curator, screen("new", noContent)),
		get("/jobs/{id}", curator, screen("job", u.jobScreen)),
		get("/jobs/{id}/qa", curator, screen("qa", u.qaScreen)),
		get("/tokens", curator, screen("tokens", u.Tokens.List)),
		get("/withheld", curator, screen("withheld", u.Withheld.List)),
		get("/collections", reader, screen("collections", u.Index.Collections)),
		get("/pages", reader, screen("pages", u.pagesScreen)),
		get("/pages/{id}", reader, screen("page", u.pageScreen)),
		get("/pages/{id}/replay", reader, u.redirectToReplay),
	}
}

// HandleStatic adds the style sheets, the script and the icon, which need no token.
func HandleStatic(mux *http.ServeMux) {
	static, _ := fs.Sub(files, "static") // it is embedded
	mux.Handle("GET /static/{file}", http.StripPrefix("/static", http.FileServerFS(static)))
	mux.HandleFunc("GET /static/base.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, report.Style)
	})
}

// ShowError renders an error, or the login form if a token is needed.
func ShowError(w http.ResponseWriter, r *http.Request, failure *endpoint.Error) error {
	switch {
	case failure.Status != http.StatusUnauthorized:
		return render(w, r, failure.Status, "error", failure)
	case r.URL.Path == "/login":
		return render(w, r, failure.Status, "login", failure)
	default:
		return render(w, r, failure.Status, "login", nil)
	}
}

type handler = func(http.ResponseWriter, *http.Request) error

// screen returns a handler that renders the named template with what load returns.
func screen[In, Out any](name string, load func(context.Context, In) (Out, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		content, err := endpoint.Call(r, load)
		if err != nil {
			return err
		}
		return render(w, r, http.StatusOK, name, content)
	}
}

func (u *UI) home(w http.ResponseWriter, r *http.Request) error {
	if auth.TokenFrom(r.Context()).Role == auth.Curator {
		return screen("jobs", u.Jobs.List)(w, r)
	}
	http.Redirect(w, r, "/pages", http.StatusSeeOther)
	return nil
}

func (u *UI) redirectToReplay(w http.ResponseWriter, r *http.Request) error {
	link, err := endpoint.Call(r, u.Replay.Link)
	if err != nil {
		return err
	}
	http.Redirect(w, r, link.URL, http.StatusSeeOther)
	return nil
}
