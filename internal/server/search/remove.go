package search

import "context"

// Remove takes a job out of the database, with all that was derived from its collection.
func (x *Index) Remove(ctx context.Context, job string) error {
	x.updating.Lock()
	defer x.updating.Unlock()
	tx, err := x.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, rows := range []string{
		"words WHERE rowid IN (SELECT id FROM pages WHERE job = ?)", "pages WHERE job = ?", "records WHERE job = ?", "marks WHERE job = ?",
		"reviews WHERE job = ?", "harvest_pages WHERE job = ?", "harvests WHERE job = ?", "jobs WHERE id = ?",
	} {
		if _, err := tx.ExecContext(ctx, "DELETE FROM "+rows, job); err != nil {
			return err
		}
	}
	return tx.Commit()
}
