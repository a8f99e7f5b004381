package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

func overwrite(t *testing.T, path string, at int64, length int) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_, err = file.WriteAt([]byte(strings.Repeat("?", length)), at)
	}
	if err != nil || file.Close() != nil {
		t.Fatal(err)
	}
}

func TestEveryCommandNoticesALostFileAndACrawlMakesUpForIt(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(path string) error{
		"deleted":   os.Remove,
		"emptied":   func(path string) error { return os.Truncate(path, 0) },
		"cut short": func(path string) error { return os.Truncate(path, 4000) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			site := serveFlatSite(t, 20)
			u.run(exitOK, quickCrawl(site.URL("/"), "--limit", "12")...)
			first := u.glob("out/archive/*.warc.gz")[0]
			u.run(exitOK, quickCrawl(site.URL("/"))...)
			if err := damage(first); err != nil {
				t.Fatal(err)
			}
			for _, command := range []string{"report out", "export out -o x.wacz", "qa out --mode classic", "check out --reindex", "check out"} {
				u.run(exitIncomplete, strings.Fields(command)...).says(filepath.Base(first), "That has cost", site.URL("/p?10"))
			}
			u.run(exitIncomplete, quickCrawl(site.URL("/"))...).says("21 pages: 21 complete.", "captured again")
			site.wantAllIn(u)
			u.run(exitOK, quickCrawl(site.URL("/"))...)
			u.run(exitOK, "report", "out")
		})
	}
}

func TestARestoredFileIsWholeAgainAndALossCanBeAccepted(t *testing.T) {
	u := newUser(t)
	site := serveFlatSite(t, 3)
	u.run(exitOK, quickCrawl(site.URL("/"))...)
	file := u.glob("out/archive/*.warc.gz")[0]
	move := func(from, to string) {
		if err := os.Rename(from, to); err != nil {
			t.Fatal(err)
		}
	}
	move(file, u.path("backup"))
	u.run(exitIncomplete, "check", "out", "--reindex")
	move(u.path("backup"), file)
	u.run(exitOK, "check", "out")
	u.run(exitOK, "report", "out").says("4 pages: 4 complete.")
	move(file, u.path("backup"))
	u.run(exitOK, "check", "out", "--accept-loss")
	u.run(exitOK, "report", "out").says("4 pages: 4 failed.")
}

func TestNothingNewRestsOnARottenRecord(t *testing.T) {
	t.Parallel()
	for name, isBeyondAudit := range map[string]bool{"its file is read": false, "its file is too large for that": true} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			site := serveFlatSite(t, 3)
			u.run(exitOK, quickCrawl(site.URL("/"), "--per-host", "1")...)
			logo := fixture.Open(t, u.path("out")).Entries(site.URL("/logo.png"))[0]
			file := u.path("out/archive/" + logo.File)
			overwrite(t, file, logo.Offset+logo.Length-30, 8)
			status := exitIncomplete
			if isBeyondAudit {
				status = exitOK
				padWithoutAFault(u, file)
			}
			u.run(exitIncomplete, "qa", "out", "--mode", "classic").says("3 gaps on 3 pages")
			u.run(status, quickCrawl(site.URL("/"), "--recrawl")...)
			entries := fixture.Open(t, u.path("out")).Entries(site.URL("/logo.png"))
			if latest := entries[len(entries)-1]; latest.Type != "response" || latest.File == logo.File {
				t.Errorf("the logo's latest record is %+v", latest)
			}
		})
	}
}

// padWithoutAFault makes a file large, and has the collection take the padding as indexed.
func padWithoutAFault(u *user, file string) {
	const size = 300 << 20
	if err := os.Truncate(file, size); err != nil {
		u.t.Fatal(err)
	}
	line, _ := json.Marshal(map[string]any{"v": 1, "name": filepath.Base(file), "size": size})
	u.write("out/files.jsonl", string(line))
	u.sql("out", "UPDATE archive_files SET indexed = ?", size)
}

func TestADamagedDatabaseIsKeptAndRebuilt(t *testing.T) {
	t.Parallel()
	for name, table := range map[string]string{"the index": "archive_records", "the queue": "frontier_urls", "the header": ""} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			site := serveFlatSite(t, 20)
			u.run(exitOK, quickCrawl(site.URL("/"), "--limit", "10")...)
			u.damageTable("out", table)
			before := site.Hits("/p")
			u.run(exitCouldNotRun, quickCrawl(site.URL("/"))...).says("--reindex")
			inVain := site.Hits("/p") - before // a damaged index shows only when a page is to be stored
			u.run(exitOK, "check", "out", "--reindex").says("The database is damaged")
			if len(u.glob("out/damaged-*/copal.db")) != 1 {
				t.Error("the old database is not kept")
			}
			u.run(exitOK, quickCrawl("--allow-private")...).says("21 pages: 21 complete.")
			if hits := site.Hits("/p"); hits < 20 || hits > 20+inVain {
				t.Errorf("20 pages took %d requests, of which %d were in the run that failed", hits, inVain)
			}
		})
	}
}

func TestAServersJobsAndTokensOutliveItsDatabase(t *testing.T) {
	u := newUser(t)
	site := serveFlatSite(t, 2)
	u.run(exitOK, quickCrawl(site.URL("/"), "-o", "data/collections/orphan")...)
	s := u.serve("")
	collection := s.job("POST", "/collections", `{"name": "Resins"}`).ID
	const request = `{"seeds": [%q], "mode": "classic", "delay": "0s", "collection": %q}`
	j := s.job("POST", "/crawls", fmt.Sprintf(request, site.URL("/"), collection))
	fixture.Await(t, "the crawl", func() bool { return s.job("GET", "/jobs/"+j.ID, "").State == "finished" })
	s.drain(exitOK)
	u.damageTable("data", "pages")
	u.run(exitOK, "check", "data", "--reindex").says("1 token", "1 job", "job orphan")
	s = u.serve(s.token)
	fixture.Await(t, "the pages to be listed", func() bool { return strings.Contains(s.text("/pages?collection="+collection), site.URL("/")) })
	s.drain(exitOK)
}

// damageTable overwrites a table's first page or, for "", the file's.
func (u *user) damageTable(dir, table string) {
	const pageSize = 4096
	page := int64(1)
	if table != "" {
		page = u.sql(dir, "SELECT rootpage FROM sqlite_schema WHERE name = ?", table)
	}
	overwrite(u.t, u.path(dir+"/copal.db"), (page-1)*pageSize, pageSize)
}

// sql returns the number that a statement selects, if any.
func (u *user) sql(dir, statement string, args ...any) (n int64) {
	db, err := sqlitedb.Open(u.path(dir))
	if err != nil {
		u.t.Fatal(err)
	}
	defer db.Close()
	if err := db.QueryRowContext(u.t.Context(), statement, args...).Scan(&n); err != nil && !errors.Is(err, sql.ErrNoRows) {
		u.t.Fatal(err)
	}
	return n
}
