package archive

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive/internal/scan"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

const cutSuffix = ".cut"

// repairFiles finishes the files that a killed writer has left.
func (c *Collection) repairFiles(ctx context.Context) error {
	files, err := listFiles(c.dir)
	if err != nil {
		return err
	}
	marks, err := c.index.watermarks(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		if !f.unfinished {
			continue
		}
		sound := marks[f.name] // what was indexed had been synced
		if sound > f.size {
			if err := c.index.forget(ctx, f.name); err != nil {
				return err
			}
			sound = 0
		}
		if err := c.repair(ctx, f, sound); err != nil {
			return fmt.Errorf("repairing %s: %w", f.name+openSuffix, err)
		}
	}
	return nil
}

// repair cuts f at its first record that is not whole. What follows such a hole cannot
// stay, since it may rest on what was lost, but whole records are never destroyed.
func (c *Collection) repair(ctx context.Context, f storedFile, from int64) error {
	path := filepath.Join(c.dir, warcDir, f.name)
	var end int64
	err := c.index.shelf.use(f, func(content *io.SectionReader) (err error) {
		var more bool
		if end, more, err = wholeUpTo(cancellable(ctx, content), from); err != nil || !more {
			return err
		}
		c.opts.Log.Warn("setting aside the records that follow a damaged one", "file", f.name+cutSuffix)
		return atomicfile.Write(path+cutSuffix, func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(content, end, f.size-end))
			return err
		})
	})
	if err != nil {
		return err
	}
	c.opts.Log.Info("repairing an unfinished file", "file", f.name, "kept", end, "cut", f.size-end)
	if end == 0 {
		return os.Remove(path + openSuffix)
	}
	file, err := os.OpenFile(path+openSuffix, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	repaired := &warcFile{file: file, size: end}
	if err := repaired.close(); err != nil {
		return err
	}
	return repaired.rename()
}

// wholeUpTo returns where the run of whole records ends, and whether any come later.
func wholeUpTo(content *io.SectionReader, from int64) (end int64, more bool, _ error) {
	end, damaged := from, false
	for record, err := range scan.Records(content, from) {
		if err == nil {
			err = record.End()
		}
		switch {
		case scan.IsDamage(err):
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
