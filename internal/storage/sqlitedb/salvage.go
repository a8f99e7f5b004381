package sqlitedb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// IsDamage reports whether err means that a database's file is damaged.
func IsDamage(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	const primaryCode = 0xff
	return ok && (failure.Code()&primaryCode == sqlite3.SQLITE_CORRUPT || failure.Code()&primaryCode == sqlite3.SQLITE_NOTADB)
}

// SetAsideIfDamaged reads the whole database in dir. If it is damaged, it is moved to a new directory there,
// which is returned. The caller must keep writers out.
func SetAsideIfDamaged(ctx context.Context, dir string) (keptIn string, err error) {
	if damaged, err := isDamaged(ctx, dir); !damaged || err != nil {
		return "", err
	}
	keptIn = filepath.Join(dir, "damaged-"+time.Now().UTC().Format("20060102T150405.000Z"))
	if err := os.Mkdir(keptIn, 0o700); err != nil {
		return "", err
	}
	for _, name := range []string{File + "-wal", File + "-shm", File} {
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(keptIn, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return keptIn, nil
}

func isDamaged(ctx context.Context, dir string) (bool, error) {
	verdict := ""
	db, err := OpenReadOnly(dir)
	if err == nil {
		defer db.Close()
		err = db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case IsDamage(err):
		return true, nil
	}
	return verdict != "ok", err
}

// CopyRows replaces the rows of a table with those that can still be read in a damaged database,
// which may be of an earlier version. If some cannot, it returns the error that ended it.
func CopyRows(ctx context.Context, to *sql.Tx, from *sql.DB, table string) (copied int, err error) {
	var stored string // its columns, without the generated ones
	err = from.QueryRowContext(ctx, "SELECT coalesce(group_concat(name), '') FROM pragma_table_info(?)", table).Scan(&stored)
	if err != nil || stored == "" {
		return 0, err
	}
	rows, err := from.QueryContext(ctx, "SELECT "+stored+" FROM "+table+" NOT INDEXED")
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	if _, err := to.ExecContext(ctx, "DELETE FROM "+table); err != nil {
		return 0, err
	}
	marks := strings.Repeat(", ?", len(columns)-1)
	insert, err := to.PrepareContext(ctx, fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", table, strings.Join(columns, ", "), marks))
	if err != nil {
		return 0, err
	}
	defer insert.Close()
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for ; rows.Next(); copied++ {
		if err := rows.Scan(targets...); err != nil {
			return copied, err
		}
		if _, err := insert.ExecContext(ctx, values...); err != nil {
			return copied, err
		}
	}
	return copied, rows.Err()
}
