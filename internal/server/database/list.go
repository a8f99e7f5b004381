package database

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/internal/server/endpoint"
)

const (
	defaultLimit = 48
	// MaxLimit is the most items that one List holds.
	MaxLimit = 200
)

// A List is one page of a longer list.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"` // to give as "after", for the items that follow
}

// Paging says which part of a list is wanted.
type Paging struct {
	After string `query:"after" doc:"The next of the previous response."`
	Limit int    `query:"limit" doc:"From 1 to 200; 48 by default."`
}

func (p Paging) size() int { return min(max(1, cmp.Or(p.Limit, defaultLimit)), MaxLimit) }

// UpperBound reads After as a row number that all wanted items are below.
func (p Paging) UpperBound() int64 {
	if n, err := strconv.ParseInt(p.After, 10, 64); err == nil {
		return n
	}
	return math.MaxInt64
}

// A ScanFunc reads one item, and the Paging.After for the items that follow it.
type ScanFunc[T any] func(*sql.Rows) (item T, after string, err error)

// Query adds a LIMIT to a query, and returns one page of its rows.
func Query[T any](ctx context.Context, db *sql.DB, p Paging, scan ScanFunc[T], query string, args ...any) (*List[T], error) {
	if strings.Trim(p.After, "0123456789.") != "" {
		return nil, endpoint.Invalid("Give as after the next of the previous response.")
	}
	rows, err := db.QueryContext(ctx, query+" LIMIT ?", append(args, p.size()+1)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	list := &List[T]{Items: []T{}}
	var last string
	for rows.Next() {
		if len(list.Items) == p.size() {
			list.Next = last
			break
		}
		item, after, err := scan(rows)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
		last = after
	}
	return list, rows.Err()
}

// QueryOne returns a query's first row. If there is none, its error is endpoint.NotFound(noun).
func QueryOne[T any](ctx context.Context, db *sql.DB, noun string, scan ScanFunc[T], query string, args ...any) (T, error) {
	var none T
	list, err := Query(ctx, db, Paging{}, scan, query, args...)
	if err != nil {
		return none, err
	}
	if len(list.Items) == 0 {
		return none, endpoint.NotFound(noun)
	}
	return list.Items[0], nil
}

// Texts returns all the rows of a query that has one column.
func Texts(ctx context.Context, db *sql.DB, query string, args ...any) (texts []string, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, rows.Err()
}

// ScanJSON is a ScanFunc for rows of two columns: an item as JSON, and its position in the list.
func ScanJSON[T any](rows *sql.Rows) (item T, after string, err error) {
	var body []byte
	if err := rows.Scan(&body, &after); err != nil {
		return item, "", err
	}
	err = json.Unmarshal(body, &item)
	return item, after, err
}
