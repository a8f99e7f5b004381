package archive

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/writer"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

func pageIDs(r *Reader) (ids []string) {
	for p, err := range r.Pages() {
		ids = append(ids, must(p, err).ID)
	}
	return ids
}

func TestOneWriterAtATime(t *testing.T) {
	c := newCollection(t, Options{})
	if _, err := Open(c.Dir(), Options{}); !errors.Is(err, ErrLocked) {
		t.Errorf("a second writer: got %v", err)
	}
	ok(c.Close())
	if _, err := c.WriteExchange(get("http://a.test/", sized("late"))); !errors.Is(err, writer.ErrClosed) {
		t.Errorf("a write after Close: got %v", err)
	}
	if files := must(index.ListFiles(c.Dir())); len(files) > 0 {
		t.Errorf("files without records: %v", files)
	}
	ok(must(Open(c.Dir(), Options{})).Close())
}

func TestOnlyOurTempDirIsEmptied(t *testing.T) {
	c := newCollection(t, Options{})
	ok(os.WriteFile(filepath.Join(c.TempDir(), "spool"), nil, 0o600))
	again := must(Open(killedCopy(t, c), Options{}))
	if left := must(os.ReadDir(again.TempDir())); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	ok(again.Close())

	userDir := t.TempDir()
	ok(os.MkdirAll(filepath.Join(userDir, "tmp", "thesis"), 0o700))
	for range 2 {
		if _, err := Open(userDir, Options{}); err == nil {
			t.Fatal("took over a directory with a tmp of its own")
		}
	}
}

func TestConcurrentWritersAcrossRotation(t *testing.T) {
	c := newCollection(t, Options{MaxFileSize: 20_000})
	reader := newReader(t, c.Dir())
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for i := range 15 {
				id, body := fmt.Sprint(w, "-", i), fmt.Sprint("body ", i)
				e := must(c.WriteExchange(get("http://a.test/"+id, sized(body))))
				if got := readAll(c.Open(e)); got != sized(body) {
					t.Errorf("%s reads as %q", id, got)
				}
				ok(c.WritePage(&Page{ID: id, URL: e.URL}))
				if must(c.Page(id)) == nil || !slices.Equal(must(reader.Lookup(e.URL)), []Entry{e}) {
					t.Errorf("%s is not to be seen after WritePage", id)
				}
			}
		})
	}
	writers.Wait()
	ok(c.Close())
	if files := must(index.ListFiles(c.Dir())); len(files) < 3 || len(pageIDs(reader)) != 8*15 {
		t.Errorf("%d files, %d pages", len(files), len(pageIDs(reader)))
	}
	wantFaults(t, c.Dir())
}

func TestIdleFileIsFinishedByAge(t *testing.T) {
	c := newCollection(t, Options{MaxFileAge: time.Millisecond})
	e := must(c.WriteExchange(get("http://a.test/", sized("body"))))
	for deadline := time.Now().Add(10 * time.Second); must(index.ListFiles(c.Dir()))[0].Unfinished; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the file is still open")
		}
	}
	if got := readAll(c.Open(e)); got != sized("body") {
		t.Errorf("read %q", got)
	}
}

func TestPagesSurviveTheIndex(t *testing.T) {
	c := newCollection(t, Options{})
	now := time.Now()
	ok(c.WritePage(&Page{ID: "late", URL: "http://a.test/", Time: now, Outcome: Failed}))
	ok(c.WritePage(&Page{ID: "early", URL: "http://a.test/", Time: now.Add(-time.Hour)}))
	ok(c.WritePage(&Page{ID: "late", URL: "http://a.test/", Time: now, Outcome: Complete}))
	posted := must(c.WriteExchange(post("http://a.test/form", "application/json", `{"q":1}`, sized("answer"))))
	view := must(c.WriteAsset(Asset{URL: "urn:view:http://a.test/", MIME: "image/png", Body: text("PNG")}))
	if p := must(c.Page("late")); p.Outcome != Complete || p.Version != 1 || must(c.Page("never")) != nil {
		t.Errorf("got %+v", p)
	}
	ok(c.Close())

	verify := func(when string) {
		r := must(Read(c.Dir()))
		defer func() { ok(r.Close()) }()
		entries := slices.Concat(must(r.Lookup(posted.URL)), must(r.Lookup(view.URL)))
		if ids := pageIDs(r); !slices.Equal(ids, []string{"early", "late"}) || !slices.Equal(entries, []Entry{posted, view}) {
			t.Errorf("%s: pages %v, entries %+v", when, ids, entries)
		}
	}
	verify("as written")
	db := filepath.Join(c.Dir(), sqlitedb.File)
	for _, path := range must(filepath.Glob(db + "*")) {
		ok(os.Remove(path))
	}
	verify("with no index")
	wantFaults(t, c.Dir(), "the index is missing")
	ok(must(Open(c.Dir(), Options{})).Close())
	verify("rebuilt")
	wantFaults(t, c.Dir())
}

func TestReindexRebuildsOnlyTheIndex(t *testing.T) {
	c := newCollection(t, Options{})
	for _, path := range []string{"a", "b"} {
		must(c.WriteExchange(get("http://a.test/"+path, sized(path))))
	}
	ok(c.Close())
	db := must(sqlitedb.Open(c.Dir()))
	defer func() { ok(db.Close()) }()
	must(db.ExecContext(t.Context(), `CREATE TABLE frontier (url); INSERT INTO frontier VALUES ('kept');
		DELETE FROM archive_records WHERE rowid = 1; UPDATE archive_records SET offset = offset + 1`))
	wantFaults(t, c.Dir(), "no record starts here", "the index lacks 1 of")

	ok(Reindex(t.Context(), c.Dir()))
	wantFaults(t, c.Dir())
	var url string
	ok(db.QueryRowContext(t.Context(), "SELECT url FROM frontier").Scan(&url))
	if err := Reindex(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "not a collection") {
		t.Errorf("an empty directory: got %v", err)
	}
}
