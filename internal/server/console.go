// Package server serves a desk over HTTP: as an API, as screens that use that API, and as replay on an origin of its own.
package server

import (
	"cmp"
	"embed"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/desk"
)

const maxBody = 1 << 20

//go:embed static screens
var files embed.FS

// A Console has two handlers, which must be served on different ports or hosts.
type Console struct {
	desk     *desk.Desk
	log      *slog.Logger
	own, far *url.URL // where browsers reach the console, and replay
	tickets  tickets
}

// New returns a console that browsers reach at one URL, with its replay at another.
func New(d *desk.Desk, own, replay *url.URL) *Console {
	return &Console{desk: d, log: d.Log, own: own, far: replay, tickets: newTickets()}
}

// A route is a request that the console answers.
type route struct {
	method, path string
	role         desk.Role // the least; "" for anyone
	serve        func(http.ResponseWriter, *http.Request) error
}

func (c *Console) routes() (all []route) {
	for _, op := range c.operations() {
		all = append(all, op.route)
	}
	return append(all, c.screens()...)
}

// Handler serves the API and the screens.
func (c *Console) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range c.routes() {
		mux.HandleFunc(r.method+" "+r.path, func(w http.ResponseWriter, req *http.Request) {
			req, err := c.admit(req, r.role)
			if err == nil {
				err = r.serve(w, req)
			}
			if err != nil {
				c.refuse(w, req, err)
			}
		})
	}
	static, _ := fs.Sub(files, "static") // it is embedded
	mux.Handle("GET /static/{file}", http.StripPrefix("/static", http.FileServerFS(static)))
	mux.HandleFunc("GET /static/base.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, report.Style)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		r, err := c.admit(r, desk.Reader)
		c.refuse(w, r, cmp.Or(err, desk.Problemf(http.StatusNotFound, "Nothing answers %s here. /api/v1/openapi.json lists what does.", r.Method)))
	})

	forgery := http.NewCrossOriginProtection()
	forgery.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.refuse(w, r, desk.Problemf(http.StatusForbidden, "Another site sent this request. Use the console itself."))
	}))
	guarded := viewer.WithoutRebinding(forgery.Handler(http.MaxBytesHandler(mux, maxBody)), c.own.Hostname())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safeguards {
			w.Header().Set(name, value)
		}
		guarded.ServeHTTP(w, r)
	})
}

var safeguards = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "same-origin",
	"Cache-Control":                "no-store",
}

// refuse tells of an error in the form that the request was for.
func (c *Console) refuse(w http.ResponseWriter, r *http.Request, err error) {
	problem, expected := errors.AsType[*desk.Problem](err)
	if !expected {
		if r.Context().Err() == nil {
			c.log.Error("a request failed", "path", r.URL.Path, "error", err)
		}
		problem = &desk.Problem{Status: http.StatusInternalServerError, Message: "Something went wrong on the server. Its log says what."}
	}
	switch {
	case strings.HasPrefix(r.URL.Path, "/api/"):
		writeJSON(w, problem.Status, problem)
	case problem.Status == http.StatusUnauthorized:
		_ = c.show(w, r, problem.Status, "login", map[bool]any{true: problem}[r.URL.Path == "/login"])
	default:
		_ = c.show(w, r, problem.Status, "error", problem)
	}
}
