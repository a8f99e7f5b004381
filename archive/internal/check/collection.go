package check

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

const reindexHint = "`copal check --reindex` rebuilds the index"

func (c *checker) checkCollection(ctx context.Context, dir string) error {
	if _, err := index.ListFiles(dir); err != nil {
		return err
	}
	database := inFile(filepath.Join(dir, sqlitedb.File))
	// The watermarks come first: whatever they cover is in the files, though a writer goes on.
	var marks map[string]int64
	x, err := index.OpenReadOnly(dir)
	if x != nil {
		defer func() { _ = x.Close() }()
		marks, err = x.Watermarks(ctx)
	}
	if err != nil {
		c.fault(database, "the index cannot be read (%s): %v", reindexHint, err)
	} else if x == nil {
		c.fault(database, "the index is missing or of an earlier release: %s", reindexHint)
	}
	indexed := x != nil && err == nil

	if indexed {
		if err := c.checkDigests(ctx, x); err != nil {
			return err
		}
	}
	live := index.HasWriter(dir)
	locator, err := index.OpenLocator(dir)
	if err != nil {
		return err
	}
	files, err := locator.List(ctx)
	if err != nil {
		return err
	}
	c.sources, c.missingSources = locator.OpenSources()
	paths := map[string]string{}
	for _, f := range files {
		path := filepath.Join(dir, index.WARCDir, f.Name)
		switch {
		case live, f.FromWorker() && marks[f.Name] == 0: // the next run registers what a worker has uploaded late
		case f.Unfinished:
			path += index.OpenSuffix
			c.fault(inFile(path), "the file was left unfinished: the next run on this collection repairs it, as does `copal check --reindex`")
		case indexed && marks[f.Name] < f.Size:
			c.fault(inFile(path), "the index covers %d of the file's %d bytes: %s", marks[f.Name], f.Size, reindexHint)
		}
		paths[f.Name] = path
		err := locator.Use(f, func(content *io.SectionReader) error {
			return c.checkWARC(ctx, path, warc.Cancellable(ctx, content), live && f.Unfinished)
		})
		if err != nil {
			return err
		}
	}
	if !indexed {
		return nil
	}
	return c.checkRows(ctx, x, marks, paths)
}

func (c *checker) checkDigests(ctx context.Context, x *index.Index) error {
	if _, err := x.Audit(ctx, index.EveryDigest); err != nil {
		return err
	}
	records := map[string]int{}
	for r, err := range x.LostRows(ctx) {
		if err != nil {
			break // checkRows reports it
		}
		records[r.File]++
	}
	for _, loss := range x.Losses() {
		if !loss.IsAccepted() {
			path := filepath.Join(x.Locator.Dir, index.WARCDir, loss.Name)
			c.fault(inFile(path), "%s (indexed records lost: %d)", loss.Problem, records[loss.Name])
		}
	}
	return nil
}

// checkRows compares the index, as far as marks, with the files that were found at paths.
func (c *checker) checkRows(ctx context.Context, x *index.Index, marks map[string]int64, paths map[string]string) error {
	rows := map[string]int{}
	for r, err := range x.Rows(ctx, "") {
		if err != nil && ctx.Err() == nil {
			c.fault(inFile(filepath.Join(x.Locator.Dir, sqlitedb.File)), "the index cannot be read (%s): %v", reindexHint, err)
			return nil
		} else if err != nil {
			return err
		}
		if r.Offset >= marks[r.File] || x.IsLost(r.Entry) {
			continue
		}
		rows[r.File]++
		if paths[r.File] == "" {
			continue
		}
		if err := c.checkIndexed(ctx, indexedRecord{paths[r.File], r.Offset, r.Length, r.URL, warc.Timestamp(r.Time), r.Digest}); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(marks)) {
		if paths[name] == "" {
			continue
		}
		var records int
		err := c.seen.tx.QueryRowContext(ctx, `SELECT count(*) FROM seen WHERE file = ? AND offset < ? AND complete
			AND type IN ('response', 'revisit', 'resource')`, paths[name], marks[name]).Scan(&records)
		if err != nil {
			return err
		}
		if records > rows[name] {
			c.fault(inFile(paths[name]), "the index lacks %d of the file's %d responses and resources: %s",
				records-rows[name], records, reindexHint)
		}
	}
	return nil
}
