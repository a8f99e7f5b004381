// Package routes makes routes of plain functions. Huma binds and checks their requests, and describes them in OpenAPI.
package routes

import (
	"context"
	"log/slog"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// An ErrorWriter responds to a request that has failed.
type ErrorWriter func(http.ResponseWriter, *http.Request, error)

// A Table collects the routes under one root.
type Table struct {
	Routes []auth.Route

	api        huma.API
	root       string
	writeError ErrorWriter
	log        *slog.Logger
}

// NewTable returns an empty one.
func NewTable(root string, writeError ErrorWriter, log *slog.Logger) *Table {
	useOwnErrors()
	t := &Table{root: root, writeError: writeError, log: log}
	t.api = huma.NewAPI(huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info:     &huma.Info{Title: "Copal", Version: "1"},
			Servers:  []*huma.Server{{URL: root}},
			Security: []map[string][]string{{"token": {}}},
			Components: &huma.Components{
				Schemas:         huma.NewMapRegistry("#/components/schemas/", schemaName),
				SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
			},
		},
		Formats: map[string]huma.Format{"application/json": huma.DefaultJSONFormat},
	}, adapter{table: t})
	return t
}

// Description returns the OpenAPI document of the routes so far.
func (t *Table) Description() *huma.OpenAPI {
	for name, schema := range t.api.OpenAPI().Components.Schemas.Map() {
		if !strings.HasSuffix(name, "Request") { // a later release may add fields to a response
			schema.AdditionalProperties = nil
		}
	}
	return t.api.OpenAPI()
}

// schemaName starts with the package, since several have a Page.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return path.Base(t.PkgPath()) + "." + huma.DefaultSchemaNamer(t, hint)
}

// useOwnErrors has huma refuse a request in the form, and with the status, of all of the server's errors.
var useOwnErrors = sync.OnceFunc(func() {
	huma.NewError = func(status int, message string, details ...error) huma.StatusError {
		if status == http.StatusRequestEntityTooLarge {
			return &endpoint.Error{
				Status: status, Message: "The request is over the limit of 1 MiB. For a long list of seeds, use `copal crawl -f FILE`.",
			}
		}
		if status == http.StatusUnprocessableEntity {
			status = http.StatusBadRequest
		}
		if len(details) > 0 {
			message = describeFault(details[0])
		}
		return &endpoint.Error{Status: status, Message: "Send what " + endpoint.APIRoot + "/openapi.json describes (" + message + ")."}
	}
})

// describeFault leaves out the value, which may be long.
func describeFault(fault error) string {
	if detailer, ok := fault.(huma.ErrorDetailer); ok {
		return detailer.ErrorDetail().Location + ": " + detailer.ErrorDetail().Message
	}
	return fault.Error()
}

// An adapter gives huma's operations to the table. The server's router serves them.
type adapter struct {
	http.Handler
	table *Table
}

func (a adapter) Handle(op *huma.Operation, handle func(huma.Context)) {
	serve := func(w http.ResponseWriter, r *http.Request) error {
		r.Header.Set("Content-Type", "application/json") // whatever curl calls it
		handle(humago.NewContext(op, r, w))
		return nil
	}
	role, _ := op.Metadata["role"].(auth.Role)
	a.table.Routes = append(a.table.Routes, auth.Route{Method: op.Method, Path: a.table.root + op.Path, Role: role, Serve: serve})
}

func operation(pattern string, role auth.Role, summary string) huma.Operation {
	method, route, _ := strings.Cut(pattern, " ")
	return huma.Operation{
		Method: method, Path: route, Summary: summary, Description: "The least role is " + string(role) + ".",
		OperationID: huma.GenerateOperationID(method, route, struct{}{}), Metadata: map[string]any{"role": role},
		MaxBodyBytes: endpoint.MaxBody, BodyReadTimeout: -1, // the server has its own
	}
}

type response[Out any] struct{ Body Out }

func register[In, Out any](t *Table, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	huma.Register(t.api, op, func(ctx context.Context, in *In) (*response[Out], error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, endpoint.ForUser(ctx, err, op.Path, t.log)
		}
		return &response[Out]{out}, nil
	})
}
