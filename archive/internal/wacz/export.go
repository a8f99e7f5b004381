package wacz

import (
	"context"
	"crypto/ecdsa"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"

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
	Key          *ecdsa.PrivateKey               // that signs the WACZ, if any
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
	if err := e.copyFiles(ctx, append(originals, e.Files...), e.wacz.add); err != nil {
		return err
	}
	lines, err := e.chooseLines(ctx)
	if err != nil {
		return err
	}
	if err := e.writeIndex(ctx, lines); err != nil {
		return err
	}
	if err := e.writeWaybackIndex(ctx, lines <= MaxPlainLines); err != nil {
		return err
	}
	if err := e.writePages(ctx); err != nil {
		return err
	}
	if !e.NormalizeAll {
		if err := e.copyLogs(e.wacz.add); err != nil {
			return err
		}
	}
	description, err := e.description()
	if err != nil {
		return err
	}
	return e.wacz.close(description, e.Key)
}

// An adder puts a file into a package.
type adder func(name string, write func(io.Writer) error) error

// logFiles are those of a collection's directory that say how it came about.
var logFiles = []string{"crawl.jsonl", index.ManifestFile}

func (e *exporter) copyLogs(add adder) error {
	for _, name := range logFiles {
		log, err := os.Open(filepath.Join(e.Index.Locator.Dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		err = add(path.Join("logs", name), func(w io.Writer) error {
			_, err := io.Copy(w, log)
			return err
		})
		if err := errors.Join(err, log.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) copyFiles(ctx context.Context, files []index.StoredFile, add adder) error {
	marks, err := e.Index.Watermarks(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		f.Size = marks[f.Name]
		if f.Size == 0 {
			continue
		}
		err := add(path.Join(index.WARCDir, f.Name), func(w io.Writer) error {
			return e.Index.Locator.Use(f, func(content *io.SectionReader) error {
				_, err := io.CopyN(w, warc.Cancellable(ctx, content), f.Size)
				return err
			})
		})
		if err != nil {
			return fmt.Errorf("copying %s: %w", f.Name, err)
		}
	}
	return nil
}
