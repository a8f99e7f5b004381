package archive

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

const cutSuffix = ".cut"

// repairFiles finishes the files that a killed writer has left.
func (c *Collection) repairFiles(ctx context.Context) error {
	files, err := index.ListFiles(c.dir)
	if err != nil {
		return err
	}
	marks, err := c.index.Watermarks(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		if !f.Unfinished {
			continue
		}
		sound := marks[f.Name] // what was indexed had been synced
		if sound > f.Size {
			if err := c.index.Forget(ctx, f.Name); err != nil {
				return err
			}
			sound = 0
		}
		if err := c.repair(ctx, f, sound); err != nil {
			return fmt.Errorf("repairing %s: %w", f.Name+index.OpenSuffix, err)
		}
	}
	return nil
}

// repair cuts f at its first record that is not whole. What follows such a hole cannot
// stay, since it may rest on what was lost, but whole records are never destroyed.
func (c *Collection) repair(ctx context.Context, f index.StoredFile, from int64) error {
	path := filepath.Join(c.dir, index.WARCDir, f.Name)
	var end int64
	err := c.index.Locator.Use(f, func(content *io.SectionReader) (err error) {
		var more bool
		if end, more, err = completeUpTo(warc.Cancellable(ctx, content), from); err != nil || !more {
			return err
		}
		c.opts.Log.Warn("setting aside the records that follow a damaged one", "file", f.Name+cutSuffix)
		return atomicfile.Write(path+cutSuffix, func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(content, end, f.Size-end))
			return err
		})
	})
	if err != nil {
		return err
	}
	c.opts.Log.Info("repairing an unfinished file", "file", f.Name, "kept", end, "cut", f.Size-end)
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

// completeUpTo returns where the run of whole records ends, and whether any come later.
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
		default:
			end = record.Offset + record.Length
		}
	}
	return end, false, nil
}
