package routes

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// Call adds a route that takes only parameters, and responds with JSON.
func Call[In, Out any](t *Table, pattern string, role auth.Role, handle func(context.Context, In) (Out, error), summary string) {
	register(t, operation(pattern, role, summary), func(ctx context.Context, in *In) (Out, error) { return handle(ctx, *in) })
}

// Create adds a route that takes only a body. No body is the same as an empty object.
func Create[In, Out any](t *Table, pattern string, role auth.Role, handle func(context.Context, In) (Out, error), summary string) {
	type request struct{ Body *In }
	register(t, operation(pattern, role, summary), func(ctx context.Context, in *request) (Out, error) {
		return handle(ctx, *cmp.Or(in.Body, new(In)))
	})
}

// Change adds a route that takes an id and a body.
func Change[In, Out any](
	t *Table, pattern string, role auth.Role, handle func(context.Context, endpoint.Ref, In) (Out, error), summary string,
) {
	type request struct {
		endpoint.Ref
		Body *In
	}
	register(t, operation(pattern, role, summary), func(ctx context.Context, in *request) (Out, error) {
		return handle(ctx, in.Ref, *cmp.Or(in.Body, new(In)))
	})
}

// File adds a route that responds with a file.
func File[In any](t *Table, pattern string, role auth.Role, handle func(context.Context, In) (*endpoint.File, error), summary string) {
	Write(t, pattern, role, "application/octet-stream", func(w http.ResponseWriter, r *http.Request, in In) error {
		file, err := handle(r.Context(), in)
		if err != nil {
			return err
		}
		return file.Send(w, r)
	}, summary)
}

// Write adds a route that writes its own response.
func Write[In any](
	t *Table, pattern string, role auth.Role, mediaType string, serve func(http.ResponseWriter, *http.Request, In) error, summary string,
) {
	op := operation(pattern, role, summary)
	op.Responses = map[string]*huma.Response{"200": {Content: map[string]*huma.MediaType{mediaType: {}}}}
	huma.Register(t.api, op, func(_ context.Context, in *In) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			if err := serve(w, r, *in); err != nil {
				t.writeError(w, r, err)
			}
		}}, nil
	})
}
