// Package endpoint holds what the server's plain functions need in order to serve requests: their ids, errors and files.
package endpoint

import (
	"strings"
	"unicode/utf8"
)

const (
	// APIRoot starts the path of every route of the API.
	APIRoot = "/api/v1"
	// MaxBody limits a request's body, in bytes.
	MaxBody = 1 << 20
	// MaxName limits the letters in the name of a job, a collection or a token.
	MaxName = 200
)

// A Ref names something by the id in the request's path.
type Ref struct {
	ID string `path:"id"`
}

// An ImageRef names one image, or other file, of a page or a job.
type ImageRef struct {
	Ref
	Kind string `path:"kind"`
}

// CleanName returns a name as it is to be kept, or an Error if it is blank or too long.
func CleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" || utf8.RuneCountInString(name) > MaxName {
		return "", Invalid("Give a name of 1 to %d letters.", MaxName)
	}
	return name, nil
}
