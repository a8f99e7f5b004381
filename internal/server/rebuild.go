package server

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

// IsDir reports whether dir is one that a server has used.
func IsDir(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, lockFile))
	return err == nil
}

// Salvaged says what Rebuild has saved.
type Salvaged struct {
	KeptIn       string // the directory with the damaged database; empty if it was not damaged
	Jobs, Tokens int
	IsWhole      bool     // all jobs, tokens, curators' collections and withheld addresses could be read
	Recreated    []string // the jobs of which only the collection is left
}

// Rebuild replaces the database in dir, if it is damaged, with one that has the jobs and tokens that can be read.
// The list of pages is made again from the collections at the next start.
func Rebuild(ctx context.Context, dir string) (saved Salvaged, err error) {
	lock, err := lockDir(dir)
	if err != nil {
		return saved, err
	}
	defer lock.Close()
	if saved.KeptIn, err = sqlitedb.SetAsideIfDamaged(ctx, dir); err != nil || saved.KeptIn == "" {
		return saved, err
	}
	db, err := database.Open(dir)
	if err != nil {
		return saved, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := saved.copyTo(ctx, db); err != nil {
		return saved, err
	}
	collections, _ := os.ReadDir(filepath.Join(dir, collectionsDir)) // there is none before the first job
	for _, entry := range collections {
		if !archive.IsCollection(filepath.Join(dir, collectionsDir, entry.Name())) {
			continue
		}
		isNew, err := jobs.NewStore(db).AddOrphan(ctx, entry.Name())
		if err != nil {
			return saved, err
		}
		if isNew {
			saved.Recreated = append(saved.Recreated, entry.Name())
		}
	}
	return saved, nil
}

func (s *Salvaged) copyTo(ctx context.Context, db *sql.DB) error {
	damaged, err := sqlitedb.OpenReadOnly(s.KeptIn)
	if sqlitedb.IsDamage(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer damaged.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	s.IsWhole = true
	for table, count := range map[string]*int{"jobs": &s.Jobs, "tokens": &s.Tokens, "withheld": new(0), "collections": new(0)} {
		if database.HasTable(damaged, table) {
			*count, err = sqlitedb.CopyRows(ctx, tx, damaged, table)
			s.IsWhole = s.IsWhole && err == nil
		}
	}
	return tx.Commit()
}
