package wacz

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"iter"
	"path"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// A Source is an archive that is to be packed.
type Source struct {
	Index        *index.Index       // a temporary one: the export adds tables to it
	Files        []index.StoredFile // to be packed as they are
	NormalizeAll bool               // the WACZ has only normalized records, and none of the archive's own files
	Open         func(index.Entry) (*index.Block, error)
	Pages        iter.Seq2[ListedPage, error]
	Rejects      func(index.Entry) (bool, error) // says whether replay is to pass over a record, if there is a good one
	InfoFields   []string                        // the warcinfo fields that the WACZ repeats
	TempDir      string
	OnDamage     func(file string, damage error) // is told what the WACZ must do without
}

type exporter struct {
	*Source
	wacz         *waczWriter
	hasUnchunked *sql.Stmt
	hasReadForms bool
}

// Export writes source to w as a WACZ.
func Export(ctx context.Context, w io.Writer, source *Source) error {
	e := &exporter{Source: source, wacz: newWACZWriter(w)}
	return e.write(ctx)
}

func (e *exporter) write(ctx context.Context) error {
	originals, err := e.gatherOriginals(ctx)
	if err != nil {
		return err
	}
	if _, err := e.Index.DB.ExecContext(ctx, exportSchema); err != nil {
		return index.WrapError(err)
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
	description, err := e.description()
	if err != nil {
		return err
	}
	return e.wacz.close(description)
}

func (e *exporter) copyFiles(ctx context.Context, files []index.StoredFile) error {
	marks, err := e.Index.Watermarks(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		f.Size = marks[f.Name]
		if f.Size == 0 {
			continue
		}
		w, err := e.wacz.create(path.Join(index.WARCDir, f.Name))
		if err != nil {
			return err
		}
		err = e.Index.Locator.Use(f, func(content *io.SectionReader) error {
			_, err := io.CopyN(w, warc.Cancellable(ctx, content), f.Size)
			return err
		})
		if err != nil {
			return fmt.Errorf("copying %s: %w", f.Name, err)
		}
	}
	return nil
}
