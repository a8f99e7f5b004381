package api

import (
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// An operation is a route of the API, with what its OpenAPI description needs.
type operation struct {
	auth.Route
	summary   string
	in, out   reflect.Type
	mediaType string // if its response is not JSON
}

func op[In, Out any](pattern string, role auth.Role, handle func(context.Context, In) (Out, error), summary string) operation {
	method, path, _ := strings.Cut(pattern, " ")
	serve := func(w http.ResponseWriter, r *http.Request) error {
		out, err := endpoint.Call(r, handle)
		if err != nil {
			return err
		}
		if file, ok := any(out).(*endpoint.File); ok {
			return file.Send(w, r)
		}
		endpoint.WriteJSON(w, http.StatusOK, out)
		return nil
	}
	o := operation{
		Route:   auth.Route{Method: method, Path: endpoint.APIRoot + path, Role: role, Serve: serve},
		summary: summary, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
	}
	if o.out == reflect.TypeFor[*endpoint.File]() {
		o.mediaType = "application/octet-stream"
	}
	return o
}
