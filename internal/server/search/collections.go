package search

import (
	"context"
	"database/sql"
	"time"

	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// A Collection is what a reader may know of a job.
type Collection struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Pages   int       `json:"pages"`
}

const selectCollections = "SELECT id, body ->> 'name', body ->> 'created', coalesce(pages, 0), seq FROM jobs LEFT JOIN marks ON job = id "

// whereShown hides a collection whose pages are all withheld, since its name is often their address.
func whereShown(ctx context.Context) string {
	return "WHERE (coalesce(marks.pages, 0) = 0 OR EXISTS (SELECT 1 FROM pages p WHERE p.job = jobs.id AND " + openTo(ctx) + "))"
}

func scanCollection(rows *sql.Rows) (c *Collection, after string, err error) {
	c = &Collection{}
	var created []byte
	if err := rows.Scan(&c.ID, &c.Name, &created, &c.Pages, &after); err != nil {
		return nil, "", err
	}
	return c, after, c.Created.UnmarshalText(created)
}

// Collections lists collections, newest first.
func (x *Index) Collections(ctx context.Context, p database.Paging) (*database.List[*Collection], error) {
	return database.Query(ctx, x.db, p, scanCollection, selectCollections+whereShown(ctx)+" AND seq < ? ORDER BY seq DESC", p.UpperBound())
}

// Collection returns one collection.
func (x *Index) Collection(ctx context.Context, in endpoint.Ref) (*Collection, error) {
	return database.QueryOne(ctx, x.db, "collection", scanCollection, selectCollections+whereShown(ctx)+" AND id = ?", in.ID)
}
