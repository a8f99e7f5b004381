package writer

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// CutSuffix ends the name of a file with the records that followed a damaged one.
const CutSuffix = ".cut"

// RepairFiles finishes the files that a killed writer has left, and returns the names of those that hold anything.
func RepairFiles(ctx context.Context, x *index.Index, log *slog.Logger) (repaired []string, err error) {
	files, err := index.ListFiles(x.Locator.Dir)
	if err != nil {
		return nil, err
	}
	marks, err := x.Watermarks(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if !f.Unfinished {
			continue
		}
		synced := marks[f.Name] // what was indexed had been synced
		if synced > f.Size {    // that is a loss, which the audit will find
			synced = 0
		}
		if err := repair(ctx, x.Locator, f, synced, log); err != nil {
			return nil, fmt.Errorf("repairing %s: %w", f.Name+index.OpenSuffix, err)
		}
		if isKept, _ := x.Locator.Holds(index.Entry{File: f.Name}); isKept {
			repaired = append(repaired, f.Name)
		}
	}
	return repaired, nil
}

// repair cuts f at its first record that is incomplete. Later records may be revisits of
// what was lost, so they cannot stay. They are moved to a file of their own.
func repair(ctx context.Context, files *index.FileLocator, f index.StoredFile, from int64, log *slog.Logger) error {
	path := filepath.Join(files.Dir, index.WARCDir, f.Name)
	var end int64
	err := files.Use(f, func(content *io.SectionReader) (err error) {
		var more bool
		if end, more, err = completeUpTo(warc.Cancellable(ctx, content), from); err != nil || !more {
			return err
		}
		log.Warn("setting aside the records that follow a damaged one", "file", f.Name+CutSuffix)
		return atomicfile.Write(path+CutSuffix, func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(content, end, f.Size-end))
			return err
		})
	})
	if err != nil {
		return err
	}
	log.Info("repairing an unfinished file", "file", f.Name, "kept", end, "cut", f.Size-end)
	if end == 0 {
		return os.Remove(path + index.OpenSuffix)
	}
	file, err := os.OpenFile(path+index.OpenSuffix, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	repaired := &warcFile{file: file, size: end}
	if err := repaired.close(); err != nil {
		return err
	}
	return repaired.rename()
}

// completeUpTo returns where the run of complete records ends, and whether any come later.
func completeUpTo(content *io.SectionReader, from int64) (end int64, more bool, _ error) {
	end, damaged := from, false
	for record, err := range warc.Records(content, from) {
		if err == nil {
			err = record.End()
		}
		switch {
		case warc.IsDamage(err):
			damaged = true
		case err != nil:
			return 0, false, err
		case damaged || record.Length == 0:
			return end, true, nil
		case record.Header.Get(warc.MethodField) != "": // without its request, other tools would take it for the answer to a GET
		default:
			end = record.Offset + record.Length
		}
	}
	return end, false, nil
}
