package search

import (
	"context"
	"time"

	"github.com/copal-archive/copal/internal/server/database"
)

// Versions are the captures of one address in a job, around a time. One that there is not has the ID 0.
type Versions struct {
	Since      Page // the newest since that time
	LastBefore Page // of those before it that got an answer
	GoodBefore Page // of those that got the page
}

// VersionsAround looks as far back as database.MaxLimit captures.
func (x *Index) VersionsAround(ctx context.Context, job, url string, t time.Time) (v Versions, err error) {
	const query = selectPages + "pages p INDEXED BY pages_by_address WHERE address = ? AND job = ? AND url = ? ORDER BY id DESC"
	list, err := database.Query(ctx, x.db, database.Paging{Limit: database.MaxLimit}, scanPage, query, addressOf(url), job, url)
	if err != nil {
		return v, err
	}
	for _, p := range list.Items {
		isSince := !p.Time.Before(t.Truncate(time.Millisecond))
		if isSince && v.Since.ID == 0 {
			v.Since = p
		}
		if !isSince && v.LastBefore.ID == 0 && (p.Outcome.HasPage() || p.Status > 0 && p.Status < 500) {
			v.LastBefore = p
		}
		if !isSince && p.Outcome.HasPage() {
			v.GoodBefore = p
			break
		}
	}
	return v, nil
}
