package harvests

import (
	"context"
	"net/http"
	"time"

	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/server/search"
)

const batchRows = 1000 // in one transaction, since other writers wait

type row struct {
	change        Change
	page, earlier int64
}

// Record stores a harvest that has come to its end, and whose pages are in the search index. One that has gone on replaces itself.
func (h *History) Record(ctx context.Context, job string, harvest Harvest) error {
	if _, err := h.db.ExecContext(ctx, "DELETE FROM harvest_pages WHERE job = ? AND harvest = ?", job, harvest.Number); err != nil {
		return err
	}
	harvest.Pages, harvest.Ended = map[Change]int{}, time.Now().UTC()
	var batch []row
	err := frontier.EachFound(ctx, h.index.CollectionDir(job), func(found frontier.Found) error {
		if found.Visited.Unix() == 0 || found.Omission == frontier.Excluded {
			return nil
		}
		versions, err := h.index.VersionsAround(ctx, job, found.URL, harvest.Started)
		if err != nil {
			return err
		}
		isChecked := found.Outcome != "" && !found.Visited.Before(harvest.Started.Truncate(time.Millisecond))
		if r := classify(versions, isChecked); r.change != "" {
			harvest.Pages[r.change]++
			batch = append(batch, r)
		}
		if len(batch) < batchRows {
			return nil
		}
		err = h.insert(ctx, job, harvest.Number, batch)
		batch = batch[:0]
		return err
	})
	if err != nil {
		return err
	}
	if err := h.insert(ctx, job, harvest.Number, batch); err != nil {
		return err
	}
	return h.save(ctx, job, harvest)
}

// classify returns no change for an address that has never had a page, or that was gone before.
func classify(v search.Versions, isChecked bool) row {
	isGone := func(p search.Page) bool { return p.Status == http.StatusNotFound || p.Status == http.StatusGone }
	existed := v.GoodBefore.ID != 0 && !isGone(v.LastBefore)
	r := row{page: v.Since.ID, earlier: v.GoodBefore.ID}
	switch {
	case v.Since.Outcome.HasPage() && !existed:
		r.change = New
	case v.Since.Outcome.HasPage() && v.Since.Unchanged:
		r.change = Same
	case v.Since.Outcome.HasPage():
		r.change = Changed
	case !existed:
		if v.Since.Outcome.LacksPage() && !isGone(v.Since) {
			r.change = Unchecked
		}
	case isGone(v.Since):
		r.change = Gone
	case v.Since.ID != 0:
		r.change = Unchecked
	case isChecked: // a page whose bytes are the same gets no new record
		r = row{change: Same, page: v.GoodBefore.ID}
	default:
		r = row{change: Unchecked, page: v.GoodBefore.ID}
	}
	return r
}

func (h *History) insert(ctx context.Context, job string, number int, rows []row) error {
	tx, err := h.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, r := range rows {
		if _, err := tx.ExecContext(ctx, "REPLACE INTO harvest_pages VALUES (?,?,?,?,?)", job, number, r.change, r.page, r.earlier); err != nil {
			return err
		}
	}
	return tx.Commit()
}
