package frontier

import (
	"context"
	"database/sql"
	"strings"

	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

// Salvage copies the frontier from the damaged database in keptIn to the one in dir. It takes
// all of it or, with an error, nothing: a part would pass for a crawl that has less to do.
func Salvage(ctx context.Context, dir, keptIn string) error {
	damaged, err := sqlitedb.OpenReadOnly(keptIn)
	if err != nil {
		return err
	}
	defer damaged.Close()
	if version, err := sqlitedb.Version(damaged, part, len(migrations)); err != nil || version == 0 {
		return err
	}
	db, err := sqlitedb.Open(dir)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := sqlitedb.Migrate(db, part, migrations); err != nil {
		return err
	}
	return copyTables(ctx, db, damaged)
}

func copyTables(ctx context.Context, to, from *sql.DB) error {
	tx, err := to.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var tables string
	const query = `SELECT group_concat(name, ' ') FROM sqlite_schema WHERE type = 'table' AND name GLOB 'frontier_*'`
	if err := tx.QueryRowContext(ctx, query).Scan(&tables); err != nil {
		return err
	}
	for table := range strings.FieldsSeq(tables) {
		if _, err := sqlitedb.CopyRows(ctx, tx, from, table); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// SetRestoring notes whether the crawl is finding its way again through pages that the collection already has.
func (tx *Tx) SetRestoring(ctx context.Context, restoring bool) error {
	return tx.exec(ctx, `UPDATE frontier_crawl SET restoring = ?`, restoring)
}

// IsRestoring reports what SetRestoring has noted.
func (tx *Tx) IsRestoring(ctx context.Context) (restoring bool, err error) {
	err = tx.row(ctx, `SELECT restoring FROM frontier_crawl`).Scan(&restoring)
	return restoring, err
}
