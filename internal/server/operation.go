package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/server/desk"
)

// An operation is a route of the API. The tags of its input say what comes from the path and the query; the rest is a JSON body.
type operation struct {
	route
	summary   string
	in, out   reflect.Type
	mediaType string // if its answer is not JSON
}

func op[In, Out any](pattern string, role desk.Role, do func(context.Context, In) (Out, error), summary string) operation {
	method, path, _ := strings.Cut(pattern, " ")
	o := operation{summary: summary, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out]()}
	if o.out == reflect.TypeFor[*desk.File]() {
		o.mediaType = "application/octet-stream"
	}
	o.route = route{method, apiRoot + path, role, func(w http.ResponseWriter, r *http.Request) error {
		out, err := call(r, do)
		if err != nil {
			return err
		} else if file, ok := any(out).(*desk.File); ok {
			return sendFile(w, r, file)
		}
		writeJSON(w, http.StatusOK, out)
		return nil
	}}
	return o
}

// call gives a function of the desk what a request has for it.
func call[In, Out any](r *http.Request, do func(context.Context, In) (Out, error)) (out Out, err error) {
	var in In
	if err := cmp.Or(readBody(r, &in), readParameters(r, reflect.ValueOf(&in).Elem())); err != nil {
		return out, err
	}
	return do(r.Context(), in)
}

func readBody(r *http.Request, in any) error {
	body := json.NewDecoder(r.Body)
	body.DisallowUnknownFields()
	switch err := body.Decode(in); {
	case err == nil, err == io.EOF:
		return nil
	case errors.As(err, new(*http.MaxBytesError)):
		return desk.Problemf(http.StatusRequestEntityTooLarge, "The request is over the limit of %d MiB. For a long list of seeds, use `copal crawl -f FILE`.", maxBody>>20)
	default:
		return desk.Problemf(http.StatusBadRequest, "Send a JSON object with the fields that %s/openapi.json lists (%.200v).", apiRoot, err)
	}
}

func readParameters(r *http.Request, in reflect.Value) (err error) {
	for _, field := range reflect.VisibleFields(in.Type()) {
		name, value := field.Tag.Get("query"), in.FieldByIndex(field.Index)
		text := cmp.Or(r.PathValue(field.Tag.Get("path")), r.URL.Query().Get(name))
		switch {
		case text == "", name+field.Tag.Get("path") == "":
		case value.Kind() == reflect.String:
			value.SetString(text)
		case json.Unmarshal([]byte(text), value.Addr().Interface()) != nil:
			return desk.Problemf(http.StatusBadRequest, "Give %s as a JSON %s, not as %.40q.", name, schemaOf(field.Type)["type"], text)
		}
	}
	return nil
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}

func sendFile(w http.ResponseWriter, r *http.Request, file *desk.File) error {
	var content io.ReadSeeker = bytes.NewReader(file.Content)
	if file.Content == nil {
		opened, err := os.Open(file.Path)
		if err != nil {
			return desk.Problemf(http.StatusNotFound, "The file is there no more. Load the page again.")
		}
		defer opened.Close()
		content = opened
	}
	w.Header().Set("Content-Type", file.Type)
	if file.Name != "" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	}
	http.ServeContent(w, r, "", time.Time{}, content)
	return nil
}
