package api

import (
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/server/endpoint"
)

type object = map[string]any

// describe returns an OpenAPI 3.1 document.
func (a *API) describe(context.Context, struct{}) (object, error) {
	paths := map[string]object{}
	for _, o := range a.operations() {
		route := strings.TrimPrefix(o.Path, endpoint.APIRoot)
		if paths[route] == nil {
			paths[route] = object{}
		}
		paths[route][strings.ToLower(o.Method)] = o.describe()
	}
	return object{
		"openapi":    "3.1.0",
		"info":       object{"title": "Copal", "version": "1"},
		"servers":    []object{{"url": endpoint.APIRoot}},
		"paths":      paths,
		"security":   []object{{"token": []string{}}},
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}, nil
}

func (o operation) describe() object {
	response := object{o.mediaType: object{"schema": object{}}}
	if o.mediaType == "" {
		response = jsonContent(schemaOf(o.out))
	}
	failure := jsonContent(schemaOf(reflect.TypeFor[endpoint.Error]()))
	description := object{
		"summary":     o.summary,
		"description": "The least role is " + string(o.Role) + ".",
		"parameters":  []object{},
		"responses": object{
			"200":     object{"description": "Done.", "content": response},
			"default": object{"description": "What is wrong, and what to do.", "content": failure},
		},
	}
	if o.in == nil {
		return description
	}
	description["parameters"] = parametersOf(o.in)
	if body := schemaOf(o.in); len(body["properties"].(object)) > 0 {
		description["requestBody"] = object{"content": jsonContent(body)}
	}
	return description
}

func jsonContent(schema object) object { return object{"application/json": object{"schema": schema}} }

func parametersOf(in reflect.Type) []object {
	parameters := []object{}
	for _, field := range reflect.VisibleFields(in) {
		for _, place := range []string{"path", "query"} {
			if name := field.Tag.Get(place); name != "" {
				parameters = append(parameters, object{"name": name, "in": place, "required": place == "path", "schema": schemaOfField(field)})
			}
		}
	}
	return parameters
}

func schemaOf(t reflect.Type) object {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case kind == reflect.Pointer:
		return schemaOf(t.Elem())
	case kind == reflect.Slice:
		return object{"type": "array", "items": schemaOf(t.Elem())}
	case kind == reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(t.Elem())}
	case kind == reflect.Struct:
		properties := object{}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				properties[name] = schemaOfField(field)
			}
		}
		return object{"type": "object", "properties": properties}
	case kind == reflect.Interface:
		return object{}
	default:
		return object{"type": endpoint.JSONType(kind)}
	}
}

func schemaOfField(field reflect.StructField) object {
	schema := schemaOf(field.Type)
	if doc := field.Tag.Get("doc"); doc != "" {
		schema["description"] = doc
	}
	return schema
}
