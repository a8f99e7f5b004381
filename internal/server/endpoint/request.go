// Package endpoint turns an HTTP request into a call of a plain function, and its result or error into a response.
package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
)

const (
	// APIRoot starts the path of every route of the API.
	APIRoot = "/api/v1"
	// MaxBody limits a request's body, in bytes.
	MaxBody = 1 << 20
	// MaxName limits the name of a job or a token.
	MaxName = 200
)

// A Ref names something by the id in the request's path.
type Ref struct {
	ID string `path:"id" json:"-"`
}

// An ImageRef names one image of a page or a job.
type ImageRef struct {
	Ref
	Kind string `path:"kind" json:"-"`
}

// Call decodes a request and calls handle with it. The tags of In say which fields come
// from the path and the query. The others come from a JSON body.
func Call[In, Out any](r *http.Request, handle func(context.Context, In) (Out, error)) (out Out, err error) {
	var in In
	if err := readBody(r, &in); err != nil {
		return out, err
	}
	if err := readParameters(r, reflect.ValueOf(&in).Elem()); err != nil {
		return out, err
	}
	return handle(r.Context(), in)
}

func readBody(r *http.Request, in any) error {
	body := json.NewDecoder(r.Body)
	body.DisallowUnknownFields()
	switch err := body.Decode(in); {
	case err == nil, err == io.EOF:
		return nil
	case errors.As(err, new(*http.MaxBytesError)):
		return Errorf(http.StatusRequestEntityTooLarge,
			"The request is over the limit of %d MiB. For a long list of seeds, use `copal crawl -f FILE`.", MaxBody>>20)
	default:
		return Invalid("Send a JSON object with the fields that %s/openapi.json lists (%.200v).", APIRoot, err)
	}
}

func readParameters(r *http.Request, in reflect.Value) error {
	for _, field := range reflect.VisibleFields(in.Type()) {
		var text string
		queryName := field.Tag.Get("query")
		if pathName := field.Tag.Get("path"); pathName != "" {
			text = r.PathValue(pathName)
		} else if queryName != "" {
			text = r.URL.Query().Get(queryName)
		}
		if text == "" {
			continue
		}
		value := in.FieldByIndex(field.Index)
		if value.Kind() == reflect.String {
			value.SetString(text)
		} else if err := json.Unmarshal([]byte(text), value.Addr().Interface()); err != nil {
			return Invalid("Give %s as a JSON %s, not as %.40q.", queryName, JSONType(value.Kind()), text)
		}
	}
	return nil
}

// JSONType returns JSON Schema's name for a scalar kind.
func JSONType(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float64:
		return "number"
	default:
		return "integer"
	}
}
