// Package check verifies collections and WARC, ARC and WACZ files.
package check

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
	"github.com/copal-archive/copal/internal/sys/tempdir"
)

// A Fault is something that is wrong with an archive.
type Fault struct {
	File    string `json:"file"`   // within a WACZ, its path and the member's, joined by a slash
	Offset  int64  `json:"offset"` // of the record or its gzip member; -1 if the fault is not in one
	URL     string `json:"url,omitempty"`
	Problem string `json:"problem"`
}

const noOffset = -1

func (f Fault) String() string {
	place := f.File
	if f.Offset != noOffset {
		place += fmt.Sprintf(" at byte %d", f.Offset)
	}
	if f.URL != "" {
		place += fmt.Sprintf(" (%.200s)", warc.OneLine(f.URL))
	}
	return place + ": " + warc.OneLine(f.Problem)
}

// A Summary counts what Run has looked at.
type Summary struct {
	Files      int   `json:"files"` // WARC and ARC files
	Bytes      int64 `json:"bytes"` // in them
	Records    int   `json:"records"`
	Revisits   int   `json:"revisits"`
	IndexLines int   `json:"index_lines"`
	Faults     int   `json:"faults"`

	Elsewhere int    `json:"elsewhere,omitempty"` // revisits of another archive, of which only an index was at hand
	SignedBy  string `json:"signed_by,omitempty"` // if it is a WACZ with a signature that holds, and there is no fault
}

// Run verifies a collection, or any tool's WARC, ARC or WACZ file, and reports each fault as it
// finds it. It changes nothing. An error means that it could not finish, not that there are faults.
func Run(ctx context.Context, path string, report func(Fault)) (Summary, error) {
	c := &checker{report: report}
	if err := c.run(ctx, path); err != nil {
		return c.Summary, fmt.Errorf("checking %s: %w", path, err)
	}
	if c.Faults > 0 {
		c.SignedBy = ""
	}
	return c.Summary, nil
}

type checker struct {
	Summary
	report  func(Fault)
	tempDir string
	seen    *seenRecords
	block   bytes.Buffer // of the current record, for gowarc

	sources        []*index.Index // that a collection is deduplicated against
	missingSources []string
}

func (c *checker) fault(at Fault, format string, args ...any) {
	at.Problem = fmt.Sprintf(format, args...)
	c.Faults++
	if c.report != nil {
		c.report(at)
	}
}

func inFile(file string) Fault { return Fault{File: file, Offset: noOffset} }

func (c *checker) run(ctx context.Context, path string) error {
	temp, err := tempdir.New()
	if err != nil {
		return err
	}
	c.tempDir = temp.Path
	db, err := sqlitedb.Open(temp.Path)
	if err != nil {
		return errors.Join(err, temp.Remove())
	}
	err = index.InTransaction(ctx, db, func(tx *sql.Tx) (err error) {
		if c.seen, err = newSeenRecords(ctx, tx); err != nil {
			return err
		}
		if err := c.checkPath(ctx, path); err != nil {
			return err
		}
		return c.checkRevisits(ctx)
	})
	if err != nil && ctx.Err() != nil { // not whatever the ended transaction says
		err = ctx.Err()
	}
	for _, source := range c.sources {
		err = errors.Join(err, source.Close())
	}
	return errors.Join(err, db.Close(), temp.Remove())
}

func (c *checker) checkPath(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return c.checkCollection(ctx, path)
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is neither a file nor a directory")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content := warc.Cancellable(ctx, io.NewSectionReader(file, 0, info.Size()))
	if wacz.IsZip(content) {
		return c.checkWACZ(ctx, path, content)
	}
	return c.checkWARC(ctx, path, content, false)
}
