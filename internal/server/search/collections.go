package search

import (
	"context"
	"database/sql"
	"time"

	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// A Collection is one that a curator has made, or else what a reader may know of a job.
type Collection struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	IsNamed     bool      `json:"named,omitempty" doc:"A curator has made it. Otherwise it is a job's own, with the job's id."`
	Created     time.Time `json:"created"`
	Holdings
}

// Holdings count what the archive has of a job or a collection.
type Holdings struct {
	Pages    int   `json:"pages" doc:"Addresses with a complete or partial capture. Each job counts its own."`
	Captures int   `json:"captures" doc:"All versions of them, and the attempts that got no page."`
	Size     int64 `json:"size" doc:"Bytes of WARC files."`
}

const (
	// namedFirst is added to the position of a curator's collection in the list.
	namedFirst = "(1 << 40)"

	selectOwn = `SELECT id, body ->> 'name', '', FALSE, body ->> 'created', coalesce(held, 0), coalesce(pages, 0), coalesce(bytes, 0),
		seq AS position FROM jobs LEFT JOIN marks ON job = id WHERE body ->> 'kind' != 'test' AND `
)

func selectNamed(ctx context.Context) string {
	sum := func(column string) string {
		return "(SELECT coalesce(sum(" + column + "), 0) FROM jobs JOIN marks ON job = jobs.id " +
			"WHERE collection = c.id AND " + isShown(ctx) + "), "
	}
	return "SELECT id, name, description, TRUE, created, " + sum("held") + sum("pages") + sum("bytes") +
		"seq + " + namedFirst + " AS position FROM collections c WHERE "
}

// isShown hides from readers a job that is rejected, or whose pages are all withheld, since its name is often their address.
func isShown(ctx context.Context) string {
	if !access.AppliesTo(ctx) {
		return "TRUE"
	}
	return "NOT rejected AND (coalesce(marks.pages, 0) = 0 OR EXISTS (SELECT 1 FROM pages p WHERE p.job = jobs.id AND " + openTo(ctx) + "))"
}

func scanCollection(rows *sql.Rows) (c *Collection, after string, err error) {
	c = &Collection{}
	var created []byte
	if err := rows.Scan(&c.ID, &c.Name, &c.Description, &c.IsNamed, &created, &c.Pages, &c.Captures, &c.Size, &after); err != nil {
		return nil, "", err
	}
	return c, after, c.Created.UnmarshalText(created)
}

// Collections lists those that curators have made, and then the jobs that are in none. The newest come first.
func (x *Index) Collections(ctx context.Context, p database.Paging) (*database.List[*Collection], error) {
	query := selectNamed(ctx) + "position < ?1 UNION ALL " + selectOwn + isShown(ctx) + " AND +collection IS NULL AND seq < ?1"
	return database.Query(ctx, x.db, p, scanCollection, query+" ORDER BY position DESC", p.UpperBound())
}

// NamedCollections lists the first of those that curators have made, by name.
func (x *Index) NamedCollections(ctx context.Context) ([]*Collection, error) {
	const query = "SELECT id, name, '', TRUE, created, 0, 0, 0, seq FROM collections ORDER BY name COLLATE NOCASE"
	list, err := database.Query(ctx, x.db, database.Paging{Limit: database.MaxLimit}, scanCollection, query)
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// Collection returns one of either kind.
func (x *Index) Collection(ctx context.Context, in endpoint.Ref) (*Collection, error) {
	query := selectNamed(ctx) + "id = ?1 UNION ALL " + selectOwn + isShown(ctx) + " AND id = ?1"
	return database.QueryOne(ctx, x.db, "collection", scanCollection, query, in.ID)
}

// jobsIn returns the ids of the jobs in a curator's collection, or else just the id itself.
func (x *Index) jobsIn(ctx context.Context, id string) (ids []string, err error) {
	return database.Texts(ctx, x.db, "SELECT id FROM jobs WHERE collection = ?1 UNION ALL SELECT ?1", id)
}
