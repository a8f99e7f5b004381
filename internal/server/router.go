package server

import (
	"log/slog"
	"net/http"
	"strings"

	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/ui"
)

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "same-origin",
	"Cache-Control":                "no-store",
}

// A router checks each request to the console, passes it to its route, and reports the route's error.
type router struct {
	guard *auth.Guard
	log   *slog.Logger
}

func (rt router) handler(routes []auth.Route, hostname string) http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.Handle(route.Method+" "+route.Path, rt.authorized(route))
	}
	ui.HandleStatic(mux)
	mux.Handle("/", rt.authorized(auth.Route{Role: auth.Reader, Serve: notFound}))

	crossOrigin := http.NewCrossOriginProtection()
	crossOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rt.writeError(w, r, endpoint.Errorf(http.StatusForbidden, "Another site sent this request. Use the console itself."))
	}))
	protected := viewer.WithoutRebinding(crossOrigin.Handler(http.MaxBytesHandler(mux, endpoint.MaxBody)), hostname)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		protected.ServeHTTP(w, r)
	})
}

func (rt router) authorized(route auth.Route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r, err := rt.guard.Authorize(r, route.Role)
		if err != nil {
			rt.writeError(w, r, err)
			return
		}
		if err := route.Serve(w, r); err != nil {
			rt.writeError(w, r, err)
		}
	}
}

func notFound(_ http.ResponseWriter, r *http.Request) error {
	return endpoint.Errorf(http.StatusNotFound, "There is no %s route at this path. /api/v1/openapi.json lists the routes.", r.Method)
}

// writeError responds with JSON for the API, and otherwise with a screen.
func (rt router) writeError(w http.ResponseWriter, r *http.Request, err error) {
	failure := endpoint.ForUser(r.Context(), err, r.URL.Path, rt.log)
	if strings.HasPrefix(r.URL.Path, "/api/") {
		endpoint.WriteJSON(w, failure.Status, failure)
	} else if err := ui.ShowError(w, r, failure); err != nil {
		http.Error(w, failure.Message, failure.Status)
	}
}
