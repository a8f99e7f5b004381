package desk

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
)

// A Problem is an error that the user can do something about, and that says what.
type Problem struct {
	Status  int    `json:"-"` // as HTTP has it
	Message string `json:"error"`
}

func (p *Problem) Error() string { return p.Message }

// Problemf makes one.
func Problemf(status int, format string, args ...any) error {
	return &Problem{status, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return Problemf(http.StatusBadRequest, format, args...)
}

func missing(what string) error {
	return Problemf(http.StatusNotFound, "There is no such %s. Check the address, or find it in its list.", what)
}

// A List is one page of a longer one.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"` // to give as "after", for the items that follow
}

// Paging says which part of a list is wanted.
type Paging struct {
	After string `query:"after" doc:"The next of the previous answer."`
	Limit int    `query:"limit" doc:"From 1 to 200; 48 by default."`
}

func (p Paging) size() int { return min(max(1, cmp.Or(p.Limit, 48)), 200) }

// below reads After as a number that the items lie below.
func (p Paging) below() int64 {
	if n, err := strconv.ParseInt(p.After, 10, 64); err == nil {
		return n
	}
	return math.MaxInt64
}

// list runs a query, to which it adds the limit. Scan returns an item, and the After of those that follow it.
func list[T any](ctx context.Context, db *sql.DB, p Paging, scan func(*sql.Rows) (T, string, error), query string, args ...any) (*List[T], error) {
	if strings.Trim(p.After, "0123456789.") != "" {
		return nil, invalid("Give as after the next of the previous answer.")
	}
	rows, err := db.QueryContext(ctx, query+" LIMIT ?", append(args, p.size()+1)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found, last := &List[T]{Items: []T{}}, ""
	for rows.Next() {
		if len(found.Items) == p.size() {
			found.Next = last
			break
		}
		item, after, err := scan(rows)
		if err != nil {
			return nil, err
		}
		found.Items, last = append(found.Items, item), after
	}
	return found, rows.Err()
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }
