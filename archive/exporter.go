package archive

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"iter"
	"path"
)

// A Source is an archive that is to be packed.
type wacz__Source struct {
	Index        *index       // a temporary one: the export adds tables to it
	Files        []storedFile // to be packed as they are
	NormalizeAll bool         // the WACZ has only normalized records, and none of the archive's own files
	Open         func(Entry) (*block, error)
	Pages        iter.Seq2[listedPage, error]
	InfoFields   []string // the warcinfo fields that the WACZ repeats
	TempDir      string
	OnDamage     func(file string, damage error) // is told what the WACZ must do without
}

type exporter struct {
	*wacz__Source
	wacz         *waczWriter
	hasUnchunked *sql.Stmt
}

// Export writes source to w as a WACZ.
func wacz__Export(ctx context.Context, w io.Writer, source *wacz__Source) error {
	e := &exporter{wacz__Source: source, wacz: newWACZWriter(w)}
	return e.write(ctx)
}

func (e *exporter) write(ctx context.Context) error {
	originals, err := e.gatherOriginals(ctx)
	if err != nil {
		return err
	}
	if _, err := e.Index.db.ExecContext(ctx, exportSchema); err != nil {
		return indexError(err)
	}
	if err := e.copyFiles(ctx, append(originals, e.Files...)); err != nil {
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
	return e.wacz.close(e.description())
}

func (e *exporter) copyFiles(ctx context.Context, files []storedFile) error {
	marks, err := e.Index.watermarks(ctx)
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
		err = e.Index.shelf.use(f, func(content *io.SectionReader) error {
			_, err := io.CopyN(w, cancellable(ctx, content), f.size)
			return err
		})
		if err != nil {
			return fmt.Errorf("copying %s: %w", f.name, err)
		}
	}
	return nil
}
