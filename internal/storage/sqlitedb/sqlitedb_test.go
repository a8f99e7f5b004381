package sqlitedb

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func mustOpen(t *testing.T, open func(string) (*sql.DB, error), dir string) *sql.DB {
	t.Helper()
	db, err := open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestReaderBesideWriterInDirectoryWithSpecialCharacters(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "what? #1 100%")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenReadOnly(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("no database: got %v", err)
	}
	if err := Migrate(mustOpen(t, Open, dir), "a", []string{"CREATE TABLE a (x); INSERT INTO a VALUES (1)"}); err != nil {
		t.Fatal(err)
	}
	reader := mustOpen(t, OpenReadOnly, dir)
	if v, err := Version(reader, "a", 1); v != 1 || err != nil {
		t.Errorf("version %d, %v", v, err)
	}
	if _, err := reader.ExecContext(t.Context(), "DELETE FROM a"); err == nil {
		t.Error("a reader could write")
	}
}

func TestMigrate(t *testing.T) {
	db := mustOpen(t, Open, t.TempDir())
	steps := []string{"CREATE TABLE a (x)", "ALTER TABLE a ADD y", "not SQL"}
	if err := Migrate(db, "a", steps); err == nil {
		t.Fatal("a bad step passed")
	}
	for _, n := range []int{1, 2, 2} {
		if err := Migrate(db, "a", steps[:n]); err != nil {
			t.Fatal(err)
		}
	}
	if err := Migrate(db, "b", []string{"CREATE TABLE b (x)"}); err != nil {
		t.Errorf("parts are not independent: %v", err)
	}
	if err := Migrate(db, "a", steps[:1]); !errors.Is(err, ErrNewer) {
		t.Errorf("newer schema: got %v", err)
	}
}
