// Package harvests remembers each run of a repeating crawl, and how every page had changed by then.
package harvests

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/search"
)

// A Change says how a harvest found a page, beside the harvests before it.
type Change string

// The changes.
const (
	New       Change = "new"
	Changed   Change = "changed"
	Gone      Change = "gone"
	Same      Change = "same"
	Unchecked Change = "unchecked" // it failed, or the harvest did not reach it
)

// Changes are all of them, in the order to be shown.
var Changes = []Change{New, Changed, Gone, Same, Unchecked}

// A Harvest is one run of a crawl, from its seeds to its end.
type Harvest struct {
	Number  int            `json:"number"`
	Started time.Time      `json:"started"`
	Ended   time.Time      `json:"ended,omitzero"`
	Pages   map[Change]int `json:"pages,omitempty" doc:"How many are new, changed, gone, same and unchecked."`
}

// History stores the harvests of all jobs.
type History struct {
	db    *sql.DB
	index *search.Index
}

// NewHistory returns the one in db.
func NewHistory(db *sql.DB, index *search.Index) *History { return &History{db, index} }

// A ListRequest asks for a part of a job's harvests.
type ListRequest struct {
	endpoint.Ref
	database.Paging
}

// List returns the harvests that have ended, newest first.
func (h *History) List(ctx context.Context, in ListRequest) (*database.List[Harvest], error) {
	if _, err := h.index.Collection(ctx, in.Ref); err != nil {
		return nil, err
	}
	const query = "SELECT body, number FROM harvests WHERE job = ? AND number < ? ORDER BY number DESC"
	return database.Query(ctx, h.db, in.Paging, database.ScanJSON[Harvest], query, in.ID, in.UpperBound())
}

// A PagesRequest asks for the pages of a harvest that have changed in one way.
type PagesRequest struct {
	ListRequest
	Number int    `path:"number"`
	Change Change `query:"change" enum:"new,changed,gone,same,unchecked" default:"changed"`
}

// A Page is the capture that stands for an address in a harvest.
type Page struct {
	search.Page
	Earlier int64 `json:"earlier,omitempty" doc:"The id of its last good capture in an earlier harvest."`
}

// A Detail is a harvest with a part of its pages.
type Detail struct {
	Harvest Harvest `json:"harvest"`
	database.List[Page]
}

// Pages lists them in the order of their capture, the last first.
func (h *History) Pages(ctx context.Context, in PagesRequest) (*Detail, error) {
	const one = "SELECT body, number FROM harvests WHERE job = ? AND number = ?"
	harvest, err := database.QueryOne(ctx, h.db, "harvest", database.ScanJSON[Harvest], one, in.ID, in.Number)
	if err != nil {
		return nil, err
	}
	scan := func(rows *sql.Rows) (p Page, after string, err error) {
		if err := rows.Scan(&after, &p.Earlier); err != nil {
			return p, "", err
		}
		_, err = fmt.Sscan(after, &p.ID)
		return p, after, err
	}
	const query = "SELECT page, earlier FROM harvest_pages WHERE job = ? AND harvest = ? AND change = ? AND page < ? ORDER BY page DESC"
	list, err := database.Query(ctx, h.db, in.Paging, scan, query, in.ID, in.Number, in.Change, in.UpperBound())
	if err != nil {
		return nil, err
	}
	for i, p := range list.Items {
		if list.Items[i].Page, err = h.index.Page(ctx, fmt.Sprint(p.ID)); err != nil {
			return nil, err
		}
	}
	return &Detail{harvest, *list}, nil
}

func (h *History) save(ctx context.Context, job string, harvest Harvest) error {
	body, err := json.Marshal(harvest)
	if err != nil {
		return err
	}
	_, err = h.db.ExecContext(ctx, "REPLACE INTO harvests VALUES (?, ?, ?)", job, harvest.Number, string(body))
	return err
}
