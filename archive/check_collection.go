package archive

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

const reindexHint = "`copal check --reindex` rebuilds the index"

func (c *checker) checkCollection(ctx context.Context, dir string) error {
	if _, err := listFiles(dir); err != nil {
		return err
	}
	database := inFile(filepath.Join(dir, sqlitedb.File))
	// The watermarks come first: whatever they cover is in the files, though a writer goes on.
	var marks map[string]int64
	x, err := readIndex(dir)
	if x != nil {
		defer func() { _ = x.close() }()
		marks, err = x.watermarks(ctx)
	}
	if err != nil {
		c.fault(database, "the index cannot be read: %v", err)
	} else if x == nil {
		c.fault(database, "the index is missing or of an earlier release: %s", reindexHint)
	}
	indexed := x != nil && err == nil

	live := hasWriter(dir)
	locator, err := openShelf(dir)
	if err != nil {
		return err
	}
	files, err := locator.list(ctx)
	if err != nil {
		return err
	}
	c.sources, c.missingSources = locator.openSources()
	paths := map[string]string{}
	for _, f := range files {
		path := filepath.Join(dir, warcDir, f.name)
		switch {
		case live, f.shipped() && marks[f.name] == 0: // the next run adopts what a worker has shipped late
		case f.unfinished:
			path += openSuffix
			c.fault(inFile(path), "the file was left unfinished: the next run on this collection repairs it, as does `copal check --reindex`")
		case indexed && marks[f.name] < f.size:
			c.fault(inFile(path), "the index covers %d of the file's %d bytes: %s", marks[f.name], f.size, reindexHint)
		}
		if marks[f.name] > f.size {
			c.fault(inFile(path), "the file has %d bytes, but had %d when it was indexed", f.size, marks[f.name])
		}
		paths[f.name] = path
		err := locator.use(f, func(content *io.SectionReader) error {
			return c.checkWARC(ctx, path, cancellable(ctx, content), live && f.unfinished)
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

// checkRows compares the index, as far as marks, with the files that were found at paths.
func (c *checker) checkRows(ctx context.Context, x *index, marks map[string]int64, paths map[string]string) error {
	rows := map[string]int{}
	for r, err := range x.rows(ctx, "") {
		if err != nil && ctx.Err() == nil {
			c.fault(inFile(filepath.Join(x.shelf.dir, sqlitedb.File)), "the index cannot be read: %v", err)
			return nil
		} else if err != nil {
			return err
		}
		if r.Offset >= marks[r.File] {
			continue
		}
		rows[r.File]++
		if paths[r.File] == "" {
			continue
		}
		if err := c.checkClaim(ctx, claim{paths[r.File], r.Offset, r.Length, r.URL, timestamp(r.Time), r.Digest}); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(marks)) {
		if paths[name] == "" {
			c.fault(inFile(filepath.Join(x.shelf.dir, warcDir, name)), "the file is gone, and with it %d records that the index names", rows[name])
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
