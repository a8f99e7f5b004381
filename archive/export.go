package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// ErrDamaged means that Export wrote the WACZ, but that some records in it will not replay.
var ErrDamaged = errors.New("the WACZ was written, but the archive is damaged")

// Export packs the collection in dir as a WACZ, which appears as file once it is whole.
// It goes by the WARC files alone, and takes the whole records of unfinished ones.
func Export(ctx context.Context, dir, file string) error {
	if err := exportCollection(ctx, dir, file); err != nil {
		return fmt.Errorf("exporting %s: %w", dir, err)
	}
	return nil
}

// ExportAll packs whatever ReadAll reads as one WACZ, with the pages that it finds. Unless that is a single
// collection, the WACZ is a copy for replay: it holds a replay form of each record, and not the files themselves.
func ExportAll(ctx context.Context, paths []string, file string, opts ReadOptions) error {
	if len(paths) == 1 && IsCollection(paths[0]) {
		return Export(ctx, paths[0], file)
	}
	return export(ctx, file, func(e *exporter) (*Reader, error) {
		e.restateAll = true
		return readPaths(ctx, paths, opts, false)
	})
}

type exporter struct {
	*Reader
	index        *index
	files        []storedFile // to be packed as they are
	wacz         *waczWriter
	hasUnchunked *sql.Stmt
	restateAll   bool // the WACZ has no file of the archive's own

	losses    int
	firstLoss string
}

func exportCollection(ctx context.Context, dir, file string) error {
	if _, err := listFiles(dir); err != nil {
		return err
	}
	return export(ctx, file, func(e *exporter) (r *Reader, err error) {
		r, e.files, err = readFiles(ctx, dir, e.lose)
		return r, err
	})
}

// export writes a WACZ of what a reader with one scratch index holds.
func export(ctx context.Context, file string, read func(*exporter) (*Reader, error)) error {
	e := &exporter{}
	err := atomicfile.Write(file, func(w io.Writer) (err error) {
		if e.Reader, err = read(e); err != nil {
			return err
		}
		e.index = e.indexes[0]
		e.wacz = newWACZWriter(w)
		return errors.Join(e.write(ctx), e.Close())
	})
	if err == nil && e.losses > 0 {
		return fmt.Errorf("%w (`copal check` lists the faults; here %d, the first in %s)", ErrDamaged, e.losses, e.firstLoss)
	}
	return err
}

// lose notes something that the WACZ must do without.
func (e *exporter) lose(file string, why error) {
	if e.losses++; e.losses == 1 {
		e.firstLoss = file + ": " + why.Error()
	}
}

func (e *exporter) write(ctx context.Context) error {
	originals, err := e.gatherOriginals(ctx)
	if err != nil {
		return err
	}
	if _, err := e.index.db.ExecContext(ctx, exportSchema); err != nil {
		return indexError(err)
	}
	if err := e.copyFiles(ctx, append(originals, e.files...)); err != nil {
		return err
	}
	lines, err := e.chooseLines(ctx)
	if err != nil {
		return err
	}
	if err := e.writeIndex(ctx, lines); err != nil {
		return err
	}
	if err := e.writePages(ctx); err != nil {
		return err
	}
	return e.wacz.close(e.index.shelf.description(e.files))
}

func (e *exporter) copyFiles(ctx context.Context, files []storedFile) error {
	marks, err := e.index.watermarks(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.size = marks[f.name]; f.size == 0 {
			continue
		}
		w, err := e.wacz.create(path.Join(warcDir, f.name))
		if err != nil {
			return err
		}
		err = e.index.shelf.use(f, func(content *io.SectionReader) error {
			_, err := io.CopyN(w, cancellable(ctx, content), f.size)
			return err
		})
		if err != nil {
			return fmt.Errorf("copying %s: %w", f.name, err)
		}
	}
	return nil
}
