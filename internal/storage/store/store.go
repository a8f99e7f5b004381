// Package store keeps finished WARC files in a directory or an S3 bucket that several machines can reach.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// A Store holds files by name. Its errors wrap fs.ErrNotExist only if the store was reached, and the file is not there.
type Store interface {
	// Put returns once the store is known to hold all of content. Until then, the name does not appear.
	Put(ctx context.Context, name string, content *io.SectionReader) error
	Open(name string) (File, error)
	Size(ctx context.Context, name string) (int64, error)
	List(ctx context.Context) (sizes map[string]int64, err error)
	Remove(ctx context.Context, name string) error
}

// A File is for one goroutine at a time.
type File interface {
	io.ReaderAt
	io.Closer
}

// At returns the store at a location: a directory, or s3://BUCKET/PREFIX. It does not connect to it.
func At(location string) (Store, error) {
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case !isURL:
		return directory(location), nil
	case strings.EqualFold(scheme, "s3"):
		return newBucket(location)
	default:
		return nil, fmt.Errorf("a store cannot be reached by %s: give a directory, or s3://BUCKET/PREFIX", scheme)
	}
}

// IsDir reports whether a location names a directory.
func IsDir(location string) bool { return !strings.Contains(location, "://") }

// Absolute returns a location that means the same from any working directory.
func Absolute(location string) (string, error) {
	if IsDir(location) {
		return filepath.Abs(location)
	}
	_, err := At(location)
	return strings.TrimSuffix(location, "/"), err
}

// ErrUnavailable is wrapped by errors of the store itself, which say nothing about the file.
var ErrUnavailable = errors.New("the store cannot be reached")

// Unavailable wraps ErrUnavailable and err, and keeps the message of err.
func Unavailable(err error) error { return unavailableError{err} }

// unavailableError keeps the message of its cause.
type unavailableError struct{ error }

func (e unavailableError) Unwrap() []error { return []error{ErrUnavailable, e.error} }
