package endpoint

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
)

// An Error is one that the user can correct. Its message says how.
type Error struct {
	Status  int    `json:"-"` // the HTTP status
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// GetStatus is for huma.
func (e *Error) GetStatus() int { return e.Status }

// Errorf returns an Error with an HTTP status.
func Errorf(status int, format string, args ...any) error {
	return &Error{status, fmt.Sprintf(format, args...)}
}

// Invalid returns an Error for bad input.
func Invalid(format string, args ...any) error {
	return Errorf(http.StatusBadRequest, format, args...)
}

// NotFound returns an Error for something that does not exist, such as a "job".
func NotFound(noun string) error {
	return Errorf(http.StatusNotFound, "There is no such %s. Check the address, or find it in its list.", noun)
}

// IsNotFound reports whether err is an Error with the status 404.
func IsNotFound(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == http.StatusNotFound
}

// ForUser returns what the user is told about err. An unexpected error is logged, and the user gets only a 500.
func ForUser(ctx context.Context, err error, path string, log *slog.Logger) *Error {
	if expected, ok := errors.AsType[*Error](err); ok {
		return expected
	}
	if ctx.Err() == nil {
		log.ErrorContext(ctx, "a request failed", "path", path, "error", err)
	}
	return &Error{http.StatusInternalServerError, "Something went wrong on the server. Its log says what."}
}
