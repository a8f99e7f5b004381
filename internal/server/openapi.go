package server

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/server/desk"
)

type object = map[string]any

// describe returns an OpenAPI 3.1 document.
func describe(operations []operation) object {
	content := func(mediaType string, schema object) object { return object{mediaType: object{"schema": schema}} }
	const asJSON = "application/json"
	paths := map[string]object{}
	for _, o := range operations {
		answer, parameters := content(o.mediaType, object{}), []object{}
		if o.mediaType == "" {
			answer = content(asJSON, schemaOf(o.out))
		}
		described := object{"summary": o.summary, "description": "The least role is " + string(o.role) + ".", "responses": object{
			"200":     object{"description": "Done.", "content": answer},
			"default": object{"description": "What is wrong, and what to do.", "content": content(asJSON, schemaOf(reflect.TypeFor[desk.Problem]()))},
		}}
		if o.in != nil {
			for _, field := range reflect.VisibleFields(o.in) {
				for _, place := range []string{"path", "query"} {
					if name := field.Tag.Get(place); name != "" {
						parameters = append(parameters, object{"name": name, "in": place, "required": place == "path", "schema": schemaOfField(field)})
					}
				}
			}
			if body := schemaOf(o.in); len(body["properties"].(object)) > 0 {
				described["requestBody"] = object{"content": content(asJSON, body)}
			}
		}
		described["parameters"] = parameters
		path := strings.TrimPrefix(o.path, apiRoot)
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(o.method)] = described
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": "Copal", "version": "1"}, "servers": []object{{"url": apiRoot}}, "paths": paths,
		"security": []object{{"token": []string{}}}, "components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}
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
		return object{"type": cmp.Or(map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Float64: "number"}[kind], "integer")}
	}
}

func schemaOfField(field reflect.StructField) object {
	schema := schemaOf(field.Type)
	if doc := field.Tag.Get("doc"); doc != "" {
		schema["description"] = doc
	}
	return schema
}
