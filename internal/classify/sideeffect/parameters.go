package sideeffect

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A parameter is a value in a request's query, form or JSON.
type parameter struct {
	name, value string
	nested      bool
}

var multipartField = regexp.MustCompile(`; name="([^"]*)".*\r\n\r\n(.*)\r\n`)

func parameters(r Request) []parameter {
	params := formParameters(r.URL.Query())
	var document any
	if json.Unmarshal(r.Body, &document) == nil {
		return appendJSON(params, "", document, 0)
	}
	if fields := multipartField.FindAllStringSubmatch(string(r.Body), -1); fields != nil {
		for _, field := range fields {
			params = append(params, parameter{name: field[1], value: field[2]})
		}
		return params
	}
	if mutation.Match(r.Body) || graphQLQuery.Match(r.Body) {
		return append(params, parameter{name: "query", value: string(r.Body)})
	}
	return append(params, formParameters(string(r.Body))...)
}

// strayPercent finds what would make ParseQuery drop a parameter that the server reads.
var strayPercent = regexp.MustCompile(`%([^0-9A-Fa-f]|[0-9A-Fa-f][^0-9A-Fa-f]|[0-9A-Fa-f]?$)`)

func formParameters(encoded string) (params []parameter) {
	encoded = strings.ReplaceAll(encoded, ";", "&") // some servers part parameters so
	encoded = strayPercent.ReplaceAllString(encoded, "%25$1")
	values, _ := url.ParseQuery(encoded) // it returns the pairs that it could read
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			params = append(params, parameter{name: name, value: value})
		}
	}
	return params
}

func appendJSON(params []parameter, name string, value any, depth int) []parameter {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			params = appendJSON(params, key, value[key], depth+1)
		}
	case []any:
		for _, member := range value {
			params = appendJSON(params, name, member, depth)
		}
	default:
		params = append(params, parameter{name: name, value: fmt.Sprint(value), nested: depth > 1})
	}
	return params
}

func (p parameter) isAction() bool {
	const longestAction = 100
	return words(p.name).is(actionNames) && p.value != "" && len(p.value) < longestAction
}

func (p parameter) isUnknownAction() bool { return p.isAction() && !isReadingAction(p.value) }

// isReadingAction is true of "view", "showTopic" and "export_raw", but not of "mark_read".
func isReadingAction(action string) bool {
	name := words(action)
	if name.has(logoutWords, commandWords, objectCommands) {
		return false
	}
	return name.startsWith(readWords) || name.endsWith(readWords) || gluedReadVerb.MatchString(action)
}

var gluedReadVerb = regexp.MustCompile(`^(view|show|get|list|display)[a-z]+$|^[a-z]+(list|details)$`)

func (p parameter) isPaging() bool {
	return words(p.name).has(pagingNames) && !strings.HasPrefix(p.value, "/") && !strings.Contains(p.value, "://")
}

func (p parameter) isInput() bool {
	return inputNames[strings.ToLower(p.name)] && !p.nested && p.value != ""
}

// isSelector reports whether the name is a usual one for choosing what is shown.
func (p parameter) isSelector() bool {
	name := words(p.name)
	if name.has(objectCommands) && !name.has(pagingNames) { // as in hide_id
		return false
	}
	return isIDName(p.name) || name.startsWith(selectorNames) || name.endsWith(selectorNames) || name.has(pagingNames) ||
		gluedReadVerb.MatchString(p.name)
}

func isIDName(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "id") && !hasTokenName(name)
}

func (p parameter) isPreference() bool {
	name := words(p.name)
	return name.is(preferenceNames) || name.has(preferenceNames)
}
