package sqlitedb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// ErrNewer means that a later release of Copal has written the database.
var ErrNewer = errors.New("written by a newer Copal: upgrade Copal to use this collection")

// Migrate brings the tables of one part up to date, all or nothing. Step n, which
// may hold several statements, leads to version n+1, so steps are only ever appended.
func Migrate(db *sql.DB, part string, steps []string) error {
	if err := migrate(context.Background(), db, part, steps); err != nil {
		return fmt.Errorf("preparing the %s tables in %s: %w", part, File, err)
	}
	return nil
}

func migrate(ctx context.Context, db *sql.DB, part string, steps []string) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()

	const create = "CREATE TABLE IF NOT EXISTS schema_versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)"
	if _, err := tx.ExecContext(ctx, create); err != nil {
		return err
	}
	have, err := version(ctx, tx, part, len(steps))
	if err != nil {
		return err
	}
	for i, step := range steps[have:] {
		if _, err := tx.ExecContext(ctx, step); err != nil {
			return fmt.Errorf("step %d: %w", have+i+1, err)
		}
	}
	if _, err := tx.ExecContext(ctx, "REPLACE INTO schema_versions VALUES (?, ?)", part, len(steps)); err != nil {
		return err
	}
	return tx.Commit()
}

// Version returns the schema version of a part, or 0 if it has no tables yet,
// without writing. Like Migrate, it refuses one above newest.
func Version(db *sql.DB, part string, newest int) (int, error) {
	have, err := version(context.Background(), db, part, newest)
	if err != nil {
		return 0, fmt.Errorf("reading the %s tables in %s: %w", part, File, err)
	}
	return have, nil
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func version(ctx context.Context, db querier, part string, newest int) (have int, err error) {
	var versioned bool
	err = db.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE name = 'schema_versions'").Scan(&versioned)
	if err == nil && versioned {
		err = db.QueryRowContext(ctx, "SELECT coalesce(max(version), 0) FROM schema_versions WHERE part = ?", part).Scan(&have)
	}
	if err == nil && have > newest {
		err = fmt.Errorf("schema version %d, where this release knows %d: %w", have, newest, ErrNewer)
	}
	return have, err
}
